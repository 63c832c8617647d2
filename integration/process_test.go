package integration

import (
	"bytes"
	"fmt"
	"os/exec"
	"regexp"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// patience is how long any one thing may take on a busy machine.
const patience = 2 * time.Minute

// transcript is output that can be read while it is being written.
type transcript struct {
	mutex sync.Mutex
	text  bytes.Buffer
}

func (o *transcript) Write(data []byte) (int, error) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	return o.text.Write(data)
}

func (o *transcript) String() string {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	return o.text.String()
}

// process is a program that a test has started.
type process struct {
	command  *exec.Cmd
	out, err transcript
	ended    chan struct{}
}

func spawn(path string, args ...string) (*process, error) {
	p := &process{command: exec.Command(path, args...), ended: make(chan struct{})}
	p.command.Stdout, p.command.Stderr = &p.out, &p.err
	if err := p.command.Start(); err != nil {
		return nil, err
	}
	go func() {
		_ = p.command.Wait()
		close(p.ended)
	}()
	return p, nil
}

// startHawser runs the built binary until it ends, is killed, or the test is over.
func startHawser(t testing.TB, args ...string) *process {
	t.Helper()
	p, err := spawn(binary(t), args...)
	require.NoError(t, err)
	t.Cleanup(func() {
		p.kill()
		if t.Failed() {
			t.Logf("hawser %v said:\n%.8000s", args, p.err.String())
		}
	})
	return p
}

// kill is kill -9.
func (p *process) kill() {
	_ = p.command.Process.Kill()
	<-p.ended
}

// wait gives the exit code.
func (p *process) wait(t testing.TB) int {
	t.Helper()
	select {
	case <-p.ended:
	case <-time.After(patience):
		require.FailNow(t, "the process did not end", p.err.String())
	}
	return p.command.ProcessState.ExitCode()
}

// says waits for stderr to match a pattern, and gives the last submatch.
func (p *process) says(pattern string) (string, error) {
	expression := regexp.MustCompile(pattern)
	for deadline, ended := time.Now().Add(patience), false; time.Now().Before(deadline); {
		if found := expression.FindStringSubmatch(p.err.String()); found != nil {
			return found[len(found)-1], nil
		} else if ended {
			break
		}
		select {
		case <-p.ended:
			ended = true
		case <-time.After(10 * time.Millisecond):
		}
	}
	return "", fmt.Errorf("the process never said %q:\n%s", pattern, p.err.String())
}

// address waits for `hawser up` to have started its server.
func (p *process) address() (string, error) { return p.says(`Temporal is up at ([0-9.:]+),`) }
