package workflows

import (
	"go.temporal.io/sdk/workflow"
	quantity "k8s.io/apimachinery/pkg/api/resource"

	"github.com/hawser-dev/hawser/api"
)

// sumByQueue gives one total for each ClusterQueue, in the order of their names.
func sumByQueue(quotas []api.Quota) []api.Quota {
	totals := map[string]*api.Quota{}
	for _, quota := range quotas {
		total := totals[quota.ClusterQueue]
		if total == nil {
			total = &api.Quota{ClusterQueue: quota.ClusterQueue, Resources: map[string]string{}}
			totals[quota.ClusterQueue] = total
		}
		total.Workloads += quota.Workloads
		for _, name := range workflow.DeterministicKeys(quota.Resources) {
			total.Resources[name] = addQuantities(total.Resources[name], quota.Resources[name])
		}
	}
	sums := []api.Quota{}
	for _, queue := range workflow.DeterministicKeys(totals) {
		sums = append(sums, *totals[queue])
	}
	return sums
}

// addQuantities takes the empty text, the only one here that does not parse, as zero.
//
//workflowcheck:ignore arithmetic is pure
func addQuantities(a, b string) string {
	sum, _ := quantity.ParseQuantity(a)
	more, _ := quantity.ParseQuantity(b)
	sum.Add(more)
	return sum.String()
}
