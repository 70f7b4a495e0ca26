"""The chart on a cluster whose CRDs came from `slo-operator crds`."""

from tests.support.chart import CHART, helm, manifests_in, of_kind


def test_helm_installs_beside_crds_that_it_does_not_own_and_says_so(cluster, namespace):
    release = "beside", f"--namespace={namespace}", f"--kubeconfig={cluster.kubeconfig}"
    notes = helm("install", release[0], CHART, *release[1:], values={"rbac": {"aggregate": False}})
    assert "slo-operator crds | kubectl apply" in notes
    installed = manifests_in(helm("get", "manifest", *release))
    helm("uninstall", *release)
    assert (len(of_kind(installed, "Deployment")), of_kind(installed, "CustomResourceDefinition")) == (1, [])
