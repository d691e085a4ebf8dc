about: A custom state sees the run so far, its low state and the usual opts, may aggregate, and its exit handlers run.
files:
  states/_states/crate.py: |
    import atexit
    import os

    def packed(name, items=(), **kwargs):
        return {"name": name, "result": True, "changes": {}, "comment": " ".join(items)}

    def mod_aggregate(low, chunks, running):
        for chunk in chunks:
            if __utils__["state.gen_tag"](chunk) in running or chunk.get("__agg__") or chunk["__id__"] == low["__id__"]:
                continue
            low["items"] = low["items"] + chunk["items"]
            chunk["__agg__"] = True
        return low

    def survey(name):
        open("/srv/scratch", "w").close()
        atexit.register(os.remove, "/srv/scratch")
        seen = {
            "done": sorted((each["__id__"], each["result"]) for each in __running__.values()),
            "all": [(low["__id__"], low["state"], low["fun"]) for low in __lowstate__],
            "opts": [__opts__[key] for key in ("features", "backup_mode", "user", "failhard")] + [__opts__["grains"]["os"]],
        }
        return {"name": name, "result": True, "changes": seen, "comment": ""}
  states/crates.sls: |
    one: {crate.packed: [{items: [a]}, {aggregate: true}]}
    two: {crate.packed: [{items: [b]}, {aggregate: true}]}
    apart: {crate.packed: [{items: [c]}]}
    look: crate.survey
steps:
  - {run: host1 state.apply crates, comments: true}
  - host: sleep 1; ls /srv/scratch 2>/dev/null | wc -l
