package decide

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"time"

	"github.com/hawser-dev/hawser/api"
)

const (
	firstPoll = 500 * time.Millisecond
	// watchedRest is the mean time between a watched resource's own reads.
	watchedRest = 6 * time.Hour
	// A lasting refusal is tried again after firstSlowRetry, doubling up to slowestRetry.
	firstSlowRetry = 2 * time.Minute
	slowestRetry   = time.Hour
)

func (p *pass) pollInterval() time.Duration { return time.Duration(p.seen.Tuning.PollInterval) }

// pollDelay grows with the time since something last happened, up to the poll interval.
func (p *pass) pollDelay() time.Duration {
	return min(max(p.now.Sub(p.View.Stirred)/2, firstPoll), p.pollInterval())
}

func (p *pass) settledDelay() time.Duration {
	if p.seen.Tuning.Watched {
		return p.jitter(watchedRest)
	}
	return p.jitter(p.pollInterval())
}

// settleLeft is what remains of the settle window that opened at since.
func (p *pass) settleLeft(since time.Time) time.Duration {
	return since.Add(time.Duration(p.seen.Tuning.Settle)).Sub(p.now)
}

// until shortens a rest so that it ends with a deadline.
func until(step Step, left time.Duration) Step {
	step.Rest = min(step.Rest, max(left, time.Millisecond))
	return step
}

func (p *pass) retryDelay(problem *api.Problem, failures int) time.Duration {
	switch {
	case problem.RetryAfter > 0:
		return time.Duration(problem.RetryAfter)
	case problem.Class == api.ProblemRefused:
		return doubled(firstSlowRetry, failures-1, slowestRetry)
	case problem.Class == api.ProblemQuota:
		return p.jitter(doubled(min(5*time.Second, p.pollInterval()), failures-1, 4*p.pollInterval()))
	}
	return p.jitter(doubled(firstPoll, failures-1, p.pollInterval()))
}

func doubled(first time.Duration, times int, limit time.Duration) time.Duration {
	return min(first<<min(max(times, 0), 16), limit)
}

// entropy differs for every resource and pass, and is the same in a replay.
func (p *pass) entropy() [sha256.Size]byte {
	return sha256.Sum256(fmt.Appendf(nil, "%s %d %d", p.ID, p.now.UnixNano(), p.Retry.Failures+len(p.View.Events)))
}

// jitter spreads a delay by a quarter either way.
func (p *pass) jitter(delay time.Duration) time.Duration {
	sum := p.entropy()
	return delay*3/4 + delay/2/1024*time.Duration(binary.BigEndian.Uint16(sum[:])%1024)
}

// newToken makes a version 4 UUID for one write.
func (p *pass) newToken() string {
	sum := p.entropy()
	sum[6], sum[8] = sum[6]&0x0f|0x40, sum[8]&0x3f|0x80
	return fmt.Sprintf("%x-%x-%x-%x-%x", sum[:4], sum[4:6], sum[6:8], sum[8:10], sum[10:16])
}
