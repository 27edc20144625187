import pytest

from citewatch.schemas.errors import BadInputError
from citewatch.schemas.settings import Settings
from citewatch.tasks.configuration import as_variables, load_settings, with_variables


@pytest.fixture
def toml(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path / "citewatch.toml"


def test_flags_come_before_variables_and_variables_before_the_file(toml, monkeypatch):
    toml.write_text('store = "file"\nthreshold = 0.3\n[fetch]\ntimeout_s = 3\nretries = 3\n')
    monkeypatch.setenv("CITEWATCH_STORE", "variable")
    monkeypatch.setenv("CITEWATCH_FETCH__RETRIES", "2")
    monkeypatch.setenv("CITEWATCH_ALLOW_PRIVATE", "true")
    settings = load_settings(store="flag", threshold=None)
    assert (settings.store, settings.threshold) == ("flag", 0.3)
    assert (settings.fetch.timeout_s, settings.fetch.retries, settings.fetch.allow_private) == (3, 2, True)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\ntreshold = 0.1", "citewatch.toml, line 2: there is no setting `treshold`. Did you mean `threshold`?"),
        ("[fetch]\n# retrys\nretrys = 1", "line 3: there is no setting `fetch.retrys`. Did you mean `fetch.retries`?"),
        ("[fetch]\nthreshold = 0.1", "Did you mean `threshold`?"),
        ("[fetsh]\nretries = 1", "line 1: there is no setting `fetsh`. Did you mean `fetch`?"),
        ("threshold = 10", "line 1: setting `threshold`: input should be less than or equal to 1"),
        (
            '[[sources]]\nname="a"\npath="a"\n[[sources]]\nname="b"\npaht="b"',
            "line 6: there is no setting `sources.paht`",
        ),
        ("store = citewatch", "citewatch.toml: not valid TOML: Invalid value (at line 1"),
    ],
)
def test_a_wrong_setting_is_named_with_its_line(toml, text, message):
    toml.write_text(text)
    with pytest.raises(BadInputError) as raised:
        load_settings()
    assert message in str(raised.value)


@pytest.mark.parametrize(("text", "name"), [('store =\xa0"a"', "no-break space"), ("store = “a”", "quotation mark")])
def test_a_character_that_only_looks_right_is_named(toml, text, name):
    toml.write_text(text, encoding="utf-8")
    with pytest.raises(BadInputError, match=f"line 1.*{name}"):
        load_settings()


def test_a_wrong_variable_is_named_and_its_value_is_not_shown(toml, monkeypatch):
    monkeypatch.setenv("CITEWATCH_FETCH__PROXY", "socks://me:hunter2@proxy.test")
    with pytest.raises(BadInputError, match=r"CITEWATCH_FETCH__PROXY: setting `fetch\.proxy`") as raised:
        load_settings()
    assert "hunter2" not in str(raised.value)


def test_a_variable_of_the_users_own_is_left_alone_and_a_near_miss_is_pointed_out(toml, monkeypatch, caplog):
    monkeypatch.setenv("CITEWATCH_LOG_TOKEN", "secret")
    monkeypatch.setenv("CITEWATCH_TRESHOLD", "0.5")
    assert load_settings().threshold == 0.1
    assert caplog.messages == ["CITEWATCH_TRESHOLD is not a setting. Did you mean CITEWATCH_THRESHOLD?"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_file_saved_on_windows_reads_the_same(toml, encoding):
    toml.write_bytes('# Größe\r\nstore = "café"\r\n'.encode(encoding))
    assert load_settings().store == "café"


def test_settings_survive_the_trip_through_variables():
    settings = Settings(notify=["json://a:b@127.0.0.1/"], threshold=0.2, sources=[{"name": "a", "path": "b"}])
    assert with_variables(Settings(), as_variables(settings)) == settings
