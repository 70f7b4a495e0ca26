from slo_operator.demo.sandbox.control_plane import watch


def test_a_watch_that_is_read_late_misses_no_change(cluster, kube, namespace):
    changes = watch(cluster, f"/api/v1/namespaces/{namespace}/configmaps")
    for step in "abc":
        kube.apply(
            {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "x"}, "data": {"step": step}}, namespace
        )
    kube.apply({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "y"}, "data": {"step": "end"}}, namespace)
    seen = (change["object"]["data"]["step"] for change in changes)
    assert list(iter(seen.__next__, "end")) == ["a", "b", "c"]
