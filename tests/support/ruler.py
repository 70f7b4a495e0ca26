"""A stand-in for the configuration API of Mimir's ruler. A real Prometheus runs what it is given."""

from urllib.parse import unquote

import yaml

from tests.support.http_server import HTTPStandIn

PREFIX = "/prometheus/config/v1/rules/"


class Ruler(HTTPStandIn):
    def __init__(self, prometheus, tenant):
        """Without a Prometheus the groups are only kept."""
        super().__init__()
        self._prometheus, self.tenant, self.most_groups, self.is_down = prometheus, tenant, 70, False
        self.groups = {}
        """By namespace and name."""

    def answer(self, call):
        if self.is_down:
            return 503, "down"
        if call.headers.get("X-Scope-OrgID") != self.tenant:
            return 401, "no org id"
        if not call.path.startswith(PREFIX):
            return 404, "404 page not found"
        namespace, *name = map(unquote, call.path.removeprefix(PREFIX).split("/"))
        if call.method == "GET":
            found = [group for (own, _), group in self.groups.items() if own == namespace]
            return (200, yaml.safe_dump({namespace: found})) if found else (404, "no rule groups found")
        if call.method == "DELETE":
            return self._accepted() if self.groups.pop((namespace, *name), None) else (404, "group does not exist")
        group = yaml.safe_load(call.body)
        if call.headers["Content-Type"] != "application/yaml" or len(group["rules"]) > 20:
            return 400, f"per-user rules per rule group limit (limit: 20 actual: {len(group['rules'])}) exceeded"
        # Mimir and Cortex, pkg/ruler/api.go: a change of a group counts as one more group.
        if (count := len(self.groups) + 1) > self.most_groups:
            return 400, f"per-user rule groups limit (limit: {self.most_groups} actual: {count}) exceeded"
        self.groups[namespace, group["name"]] = group
        return self._accepted()

    def _accepted(self):
        if self._prometheus:
            text = yaml.safe_dump({"groups": list(self.groups.values())})
            (self._prometheus.rules_dir / "ruler.yaml").write_text(text)
            self._prometheus.reload()
        return 202, {"status": "success"}
