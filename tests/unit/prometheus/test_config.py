import pytest

from slo_operator.prometheus.config import ConfigError, load_config


def load(tmp_path, text, url=None):
    (tmp_path / "config.yaml").write_text(text)
    return load_config(tmp_path / "config.yaml", url)


def test_the_flag_gives_the_default_datasource_its_address_and_keeps_its_settings(tmp_path):
    (default,) = load(tmp_path, "datasources: {default: {queryDelay: 1m}}", "http://prometheus:9090").values()
    assert (default.url, default.query_delay) == ("http://prometheus:9090", "1m")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no datasource"),
        ("datasources:\n  a: {url: 'http://a'}\n  a: {url: 'http://b'}", "config.yaml:3: this key is set twice"),
        ("- hunter2", "must be a mapping"),
        ("datasources: {a: {url: 'hunter2", "config.yaml:1: this is not valid YAML"),
        ("datasources: {a: {url: 'user:hunter2@host'}}", "datasources.a.url: write it as http"),
        ("datasources: {a: {url: 'http://a', token: hunter2}}", "datasources.a.token: no such field"),
        ("datasources: {a: {url: 'http://a', headers: {X: [hunter2]}}}", "datasources.a.headers.X: must be text"),
        ("datasources: {a: {url: 'http://a', maxConcurrency: '2'}}", "maxConcurrency: must be a whole number, without"),
        ("datasources: {a: {url: 'http://a', rules: {runOn: b}}}", "datasources.a.rules.runOn must name"),
        ("datasources: {a: {url: 'http://a', access: {namespaces: '*'}}}", "access.namespaces: must be a list"),
        ("datasources: {a: {url: 'http://a', access: {namespaces: [a], confine: }}}", "confine.label: is missing"),
        ("datasources: {a: {url: 'http://a', access: {namespaces: [a], confine: true}}}", "confine: must have fields"),
    ],
)
def test_a_mistake_names_its_field_and_quotes_no_value(tmp_path, text, message):
    with pytest.raises(ConfigError, match=message) as error:
        load(tmp_path, text)
    assert "hunter2" not in str(error.value)


@pytest.mark.parametrize(
    "value",
    [
        *(b"'hunter2\n\n", b'"hunter2\\q"', b'"hunter2\\UFFFFFFFF"', b"[hunter2\n\n", b"*hunter2", b"a: hunter2"),
        *(b"hunter2\x01", b"hunter2\xe9", b"2026-13-01", b"!!bool hunter2", b"!!timestamp hunter2", b"!!map hunter2"),
        *(b"!hunter2 a", b"{[hunter2]: a}", b"[" * 1000),
    ],
    ids=lambda value: str(value[:20]),
)
def test_a_yaml_error_names_its_line_and_quotes_no_value(tmp_path, value):
    (tmp_path / "config.yaml").write_bytes("# é é é\ndatasources:\n  a:\n    url: ".encode() + value)
    with pytest.raises(ConfigError, match=r"config\.yaml:4: this is not") as error:
        load_config(tmp_path / "config.yaml", None)
    assert "hunter2" not in str(error.value).removeprefix(str(tmp_path))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "utf-32"])
def test_a_config_reads_the_same_in_each_encoding(tmp_path, encoding):
    (tmp_path / "config.yaml").write_text("datasources: {é: {url: 'http://a'}}", encoding)
    assert load_config(tmp_path / "config.yaml", None)["é"].url == "http://a"


def test_a_config_is_read_up_to_a_mebibyte(tmp_path):
    text = "datasources: {a: {url: 'http://a'}} #".ljust(2**20, "x")
    assert load(tmp_path, text)["a"].url == "http://a"
    with pytest.raises(ConfigError, match="is larger than 1 MiB"):
        load(tmp_path, f"{text}x")
