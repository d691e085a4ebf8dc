about: Custom modules see the dunders, use _utils and the salt package, and work from templates, module.run, unless and the mine.
files:
  pillar/top.sls: "base: {'*': [site]}"
  pillar/site.sls: |
    ports: {web: 80}
    mine_functions: {tools.double: [21]}
  states/_utils/words.py: |
    def shout(text):
        return text.upper() + "!"
  states/_modules/tools.py: |
    import logging
    import subprocess

    import salt.exceptions
    import salt.utils.args
    import salt.utils.data
    import salt.utils.decorators
    import salt.utils.dictdiffer
    import salt.utils.dictupdate
    import salt.utils.json
    import salt.utils.path
    import salt.utils.platform
    import salt.utils.stringutils
    import salt.utils.versions
    import salt.utils.yaml

    log = logging.getLogger(__name__)
    __func_alias__ = {"list_": "list"}

    def double(number):
        """Return twice the number."""
        return number * 2

    def list_(*args, **kwargs):
        return [args, salt.utils.args.clean_kwargs(**kwargs)]

    def shout(text):
        return __utils__["words.shout"](text)

    def noisy():
        log.trace("%s", "traced")
        subprocess.call("cat >/dev/null </dev/null", shell=True)
        return __salt__["tools.double"](__salt__["cmd.run"]("echo é"))

    def count():
        __context__["count"] = __context__.get("count", 0) + 1
        return __context__["count"]

    def caught():
        try:
            __salt__["file.get_mode"]("/no/such/file")
        except salt.exceptions.CommandExecutionError:
            return ["caught", "tools.count" in __salt__, "tools.nothing" in __salt__, "pillar.get" in __salt__]

    def seen():
        return [__pillar__["ports"]["web"], __grains__["kernel"], __grains__.get("nothing", "none"), __opts__["test"]]

    @salt.utils.decorators.depends("no_such_library")
    def needy():
        return "must not load"

    def helpers():
        data, strings, versions = salt.utils.data, salt.utils.stringutils, salt.utils.versions
        old, new = {"a": 1, "b": {"c": [1, 2], "d": 3}, "e": 0}, {"a": 1, "b": {"c": [1, 3, 4], "d": 3}, "f": 0}
        return {
            "yaml": [salt.utils.yaml.safe_load("a: [yes, 0644, é]"), salt.utils.yaml.safe_dump(old)],
            "block": salt.utils.yaml.safe_dump({"b": "é", "a": [1]}, default_flow_style=False),
            "json": [salt.utils.json.dumps(["é"]), salt.utils.json.find_json('noise\n{"a": 1}')],
            "merge": [salt.utils.dictupdate.merge(old, new, merge_lists=True), salt.utils.dictupdate.set_dict_key_value({}, "a:b", 1)],
            "diff": [data.recursive_diff(old, new), data.recursive_diff(old, new, ignore_order=True), data.compare_dicts(old, new)],
            "differ": [salt.utils.dictdiffer.deep_diff(old, new), sorted(salt.utils.dictdiffer.diff(new, old).changed())],
            "traverse": [data.traverse_dict_and_list(old, key, "-") for key in ("b:c:1", "b:c:9", "a:b")],
            "truth": [data.is_true(each) for each in ("True", "yes", "1", 0, [0])],
            "repack": data.repack_dictlist(["a", {"b": 1}]),
            "decode": data.decode({b"a": (b"b", 1)}),
            "text": [strings.dequote("'a'"), strings.to_num("1.5"), strings.camel_to_snake_case("someHTTPThing")],
            "path": [salt.utils.path.join("/a", "/b", "../c"), bool(salt.utils.path.which("sh")), salt.utils.platform.is_linux()],
            "versions": [versions.version_cmp("1.10", "1.9"), versions.compare("1.0", "<", "1.0.1"), versions.Version("1.0rc1") < versions.Version("1.0.0")],
        }
  states/_modules/elsewhere.py: |
    def __virtual__():
        return False, "not for this host"

    def anything():
        return True
  states/site.sls: |
    rendered:
      test.configurable_test_state:
        - changes: false
        - comment: {{ salt['tools.double'](4) }} {{ salt.tools.shout('hi') }}
    new form:
      module.run:
        - tools.shout: [hello]
        - tools.seen: []
        - tools.count: []
    old form:
      module.run:
        - name: tools.double
        - number: 5
    context lasts:
      module.run:
        - tools.count: []
    held:
      test.fail_without_changes:
        - unless: [{fun: tools.double, args: [1]}]
steps:
  - run: host1 tools.list 1 two three=[3]
  - run: host1 tools.noisy
  - run: host1 tools.shout hello
  - run: host1 tools.caught
  - run: host1 tools.helpers
  - run: host1 state.apply site
  - run: host1 sys.argspec tools.double
  - run: host1 sys.list_functions tools elsewhere
  - run: host1 mine.get host1 tools.double
    expect: {host1: {host1: 42}}
