package dataproc

import (
	"fmt"
	"slices"
	"strings"

	sdk "google.golang.org/api/dataproc/v1"
)

const (
	gcePath      = "spec.config.gceClusterConfig"
	shieldedPath = gcePath + ".shieldedInstanceConfig"
	privatePath  = gcePath + ".internalIPOnly"
)

// serviceDefaults is what Dataproc fills in whatever the image and the machines are.
var serviceDefaults = map[string]any{
	"spec.config.initializationActions.executionTimeout": "600s",
	"spec.config.masterConfig.diskConfig.bootDiskSizeGb": int64(1000),
	"spec.config.masterConfig.minCpuPlatform":            "AUTOMATIC",
	"spec.config.masterConfig.numInstances":              int64(1),
	"spec.config.masterConfig.preemptibility":            "NON_PREEMPTIBLE",
	"spec.config.secondaryWorkerConfig.minCpuPlatform":   "AUTOMATIC",
	"spec.config.workerConfig.diskConfig.bootDiskSizeGb": int64(1000),
	"spec.config.workerConfig.minCpuPlatform":            "AUTOMATIC",
	"spec.config.workerConfig.numInstances":              int64(2),
	"spec.config.workerConfig.preemptibility":            "NON_PREEMPTIBLE",
}

// isDefault reports whether a manifest that omits the value creates the same cluster.
func (d *drafter) isDefault(here string, live any) bool {
	text, _ := live.(string)
	switch here {
	case "spec.config.stagingBucketRef", "spec.virtualClusterConfig.stagingBucketRef":
		return strings.HasPrefix(text, "dataproc-staging-"+d.path.Location+"-")
	case "spec.config.tempBucketRef":
		return strings.HasPrefix(text, "dataproc-temp-"+d.path.Location+"-")
	case "spec.virtualClusterConfig.kubernetesClusterConfig.kubernetesNamespace":
		return text == d.path.Name
	case gcePath + ".networkRef":
		subnetted := d.live.Config.GceClusterConfig.SubnetworkUri != "" // a create takes only one of the two
		return subnetted || pathOf(text) == "projects/"+d.path.Project+"/global/networks/default"
	case gcePath + ".zone":
		return d.live.Labels["goog-dataproc-autozone"] == "enabled"
	case gcePath + ".serviceAccountScopes":
		return slices.Equal(live.([]string), []string{"https://www.googleapis.com/auth/cloud-platform"})
	case privatePath:
		return live == d.imageSince(2, 2)
	case shieldedPath:
		shields := live.(*sdk.ShieldedInstanceConfig)
		return d.imageSince(2, 1) && shields.EnableIntegrityMonitoring && shields.EnableSecureBoot && shields.EnableVtpm
	case lifecyclePath + ".autoDeleteTime":
		return lifecycleOf(d.live).AutoDeleteTtl != ""
	}
	if strings.HasSuffix(here, ".imageRef") {
		return strings.HasPrefix(pathOf(text), "projects/cloud-dataproc/") // it follows from imageVersion
	}
	fallback, known := serviceDefaults[here]
	return known && fallback == live
}

// needsZero is true for a field whose default can be true, so that false has to be written.
func (d *drafter) needsZero(here string) bool {
	return here == privatePath || strings.HasPrefix(here, shieldedPath+".")
}

func (d *drafter) imageSince(major, minor int) bool {
	version := make([]int, 2)
	_, err := fmt.Sscanf(orZero(orZero(d.live.Config).SoftwareConfig).ImageVersion, "%d.%d", &version[0], &version[1])
	return err == nil && slices.Compare(version, []int{major, minor}) >= 0
}
