//! The `iptables` states.

use brine_data::{Dict, Value};
use brine_macros::state;
use brine_wire::{Args, Binder, CallError, Kwargs, Params, Result, fail};

use super::{Chain, Family, reversals, rule, saved};
use crate::modules::firewall::saving::{SavedRules, named_file, then_saved};
use crate::modules::firewall::{RuleOptions, pending};
use crate::plan::shapes::remark;
use crate::registry::module;
use crate::{Host, Plan, Probe};

module!(State "iptables", undoable: append, insert, delete, chain_present, chain_absent, set_policy, flush);

#[derive(brine_macros::Params)]
struct Place {
    name: String,
    #[default("filter")]
    table: String,
    #[default("ipv4")]
    family: Family,
}

impl Place {
    fn chain(&self, name: &str) -> Result<Chain> {
        Chain::new(self.family, &self.table, name)
    }
}

fn file_of(probe: &Probe, family: Family, save: Option<Value>) -> Result<Vec<SavedRules>> {
    let Some(save) = save.filter(Value::is_truthy) else { return Ok(Vec::new()) };
    Ok(vec![saved::file(probe, family, named_file(&save)?)?])
}

#[derive(Clone, Copy, PartialEq)]
enum Verb {
    Append,
    Insert,
    Delete,
}

/// One rule to add or delete.
struct Edit {
    verb: Verb,
    name: String,
    chain: Chain,
    /// Empty for a deletion by position alone.
    rule: Vec<String>,
    position: Option<i64>,
    /// For comments.
    command: String,
}

impl Edit {
    fn new(probe: &Probe, verb: Verb, place: Place, arguments: Dict) -> Result<Self> {
        let shown_position = arguments.get("position").map(Value::to_string).unwrap_or_default();
        let mut binder = Binder::new(Args::keywords(arguments));
        let chain = place.chain(&binder.take::<String>("chain", None)?)?;
        let (action, position) = match verb {
            // Formulas write `position: last` here.
            Verb::Append => ("A", binder.take::<Option<Value>>("position", None).map(|_| None)?),
            Verb::Insert => ("I", Some(binder.take("position", None)?)),
            Verb::Delete => ("D", binder.take("position", None)?),
        };
        let text = rule::build(&Kwargs::bind(&mut binder)?.0)?;
        let is_by_position = verb == Verb::Delete && text.is_empty() && position.is_some();
        if position.is_some_and(|position| position == 0 || (is_by_position && position < 0)) {
            return Err(CallError::bad_argument("the position of the first rule is 1"));
        }
        let rule = if is_by_position { Vec::new() } else { rule::split(&text)? };
        let command = rule::command_line(probe, &chain, action, &shown_position, &text).trim().into();
        Ok(Self { verb, name: place.name, chain, rule, position, command })
    }

    fn is_due(&self, probe: &Probe) -> Result<bool> {
        if self.rule.is_empty() {
            let count = self.chain.read(probe)?.map_or(0, |found| found.rules.len());
            return Ok(self.position <= Some(count as i64));
        }
        for rule in rule::for_each_address(&self.rule) {
            if self.chain.has(probe, &rule)? == (self.verb == Verb::Delete) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn carry_out(&self, host: &Host) -> Result<bool> {
        match (self.verb, self.position) {
            (Verb::Delete, Some(at)) if self.rule.is_empty() => self.chain.remove_at(host, at as usize).map(|()| true),
            (Verb::Delete, _) => self.chain.remove(host, &self.rule),
            _ => self.chain.add(host, &self.rule, self.position),
        }
    }

    fn status(&self, is_due: bool) -> String {
        let Self { name, command, .. } = self;
        let family = self.chain.family.name();
        let status = match (self.verb, is_due) {
            (Verb::Delete, true) => "needs to be deleted",
            (Verb::Delete, false) => "already absent",
            (_, true) => "needs to be set",
            (_, false) => "already set",
        };
        match self.verb {
            Verb::Append => format!("iptables rule for {name} {status} ({command}) for {family}"),
            _ => format!("iptables rule for {name} {status} for {family} ({command})"),
        }
    }

    fn done(&self) -> String {
        let Self { name, command, .. } = self;
        match self.verb {
            Verb::Delete => format!("Delete iptables rule for {name} {command}"),
            _ => format!("Set iptables rule for {name} to: {command} for {}", self.chain.family.name()),
        }
    }
}

/// As in Salt, each of `rules` stands alone, and takes nothing from the state around it.
fn edited(probe: &Probe, verb: Verb, place: Place, mut arguments: Dict) -> Result<Plan> {
    let mut files = file_of(probe, place.family, arguments.remove("save"))?;
    let Some(rules) = arguments.remove("rules") else {
        return planned(probe, vec![Edit::new(probe, verb, place, arguments)?], false, files);
    };
    let mut edits = Vec::new();
    for rule in rules.as_items() {
        let Some(mut own) = rule.as_dict().cloned() else { fail!("each of the rules must be a mapping") };
        own.entry("name".into()).or_insert(place.name.as_str().into());
        let mut binder = Binder::new(Args::keywords(own));
        let own_place = Place::bind(&mut binder)?;
        for file in file_of(probe, own_place.family, binder.take("save", None)?)? {
            files.retain(|known| *known != file);
            files.push(file);
        }
        edits.push(Edit::new(probe, verb, own_place, Kwargs::bind(&mut binder)?.0)?);
    }

    let mut unused = Vec::from_iter(arguments.keys().map(Value::to_string));
    if place.table != "filter" && edits.iter().any(|edit| edit.chain.table != place.table) {
        unused.push("table".into());
    }
    if place.family == Family::V6 && edits.iter().any(|edit| edit.chain.family != place.family) {
        unused.push("family".into());
    }
    let plan = planned(probe, edits, true, files)?;
    if unused.is_empty() {
        return Ok(plan);
    }
    Ok(plan.warning(format!("Beside rules, these have no effect; give them in each rule: {}", unused.join(", "))))
}

fn planned(probe: &Probe, edits: Vec<Edit>, is_list: bool, files: Vec<SavedRules>) -> Result<Plan> {
    let mut statuses = Vec::new();
    let mut is_any_due = false;
    for edit in &edits {
        let is_due = edit.is_due(probe)?;
        statuses.push(edit.status(is_due));
        is_any_due |= is_due;
    }
    if !is_any_due {
        return then_saved(probe, Plan::settled(statuses.join("\n")), files);
    }
    let plan = Plan::pending(remark(statuses.join("\n")), move |host, report| {
        let mut names = Vec::new();
        for edit in edits {
            if edit.carry_out(host).map_err(|error| error.within(&edit.command))? {
                names.push(edit.name.clone());
                report.change("locale", if is_list { Value::from(names.clone()) } else { edit.name.as_str().into() });
                report.say(edit.done());
            } else {
                report.say(edit.status(false));
            }
        }
        Ok(())
    });
    then_saved(probe, plan, files)
}

/// Add a rule to the end of `chain`, unless it is anywhere in it. The other arguments are those of
/// `iptables.build_rule`; `rules` lists several, and `save` is True or a file.
#[state]
fn append(probe: &Probe, #[flatten] place: Place, #[flatten] rule: RuleOptions) -> Result<Plan> {
    edited(probe, Verb::Append, place, rule.of_state(probe)?)
}

/// As `append`, at `position`. A negative one counts from the end.
#[state]
fn insert(probe: &Probe, #[flatten] place: Place, #[flatten] rule: RuleOptions) -> Result<Plan> {
    edited(probe, Verb::Insert, place, rule.of_state(probe)?)
}

/// Delete every copy of a rule. With a `position` and no rule, delete whichever rule is there.
#[state]
fn delete(probe: &Probe, #[flatten] place: Place, #[flatten] rule: RuleOptions) -> Result<Plan> {
    edited(probe, Verb::Delete, place, rule.of_state(probe)?)
}

/// Make a chain exist.
#[state]
fn chain_present(probe: &Probe, #[flatten] place: Place) -> Result<Plan> {
    let chain = place.chain(&place.name)?;
    let (name, table, family) = (&place.name, &place.table, place.family.name());
    if chain.read(probe)?.is_some() {
        return Ok(Plan::settled(format!("iptables {name} chain is already exist in {table} table for {family}")));
    }
    let forecast = format!("iptables {name} chain in {table} table needs to be set for {family}");
    let done = format!("iptables {name} chain in {table} table create success for {family}");
    Ok(pending(name, forecast, done, move |host| {
        reversals::offer_chain(host, &chain)?;
        chain.run(host, "-N", &[])
    }))
}

/// Remove a chain with its rules. One that another rule jumps to stays whole, and the state fails.
#[state]
fn chain_absent(probe: &Probe, #[flatten] place: Place) -> Result<Plan> {
    let chain = place.chain(&place.name)?;
    let (name, table, family) = (&place.name, &place.table, place.family.name());
    let Some(found) = chain.read(probe)? else {
        return Ok(Plan::settled(format!("iptables {name} chain is already absent in {table} table for {family}")));
    };
    if found.policy.is_some() {
        fail!("{name} is a built-in chain, which cannot be removed; iptables.flush empties it");
    }
    let forecast = format!("iptables {name} chain in {table} table needs to be removed {family}");
    let done = format!("iptables {name} chain in {table} table delete success for {family}");
    Ok(pending(name, forecast, done, move |host| {
        reversals::offer_removal(host, &chain, &found.rules, None)?;
        let removed = chain.transact(host, &format!("-F {0}\n-X {0}\n", chain.name));
        removed.map_err(|error| error.within("the chain stays as it was; delete any rule that jumps to it first"))
    }))
}

/// Set the policy of a built-in chain.
#[state(loose)]
fn set_policy(
    probe: &Probe,
    #[flatten] place: Place,
    chain: String,
    policy: String,
    save: Option<Value>,
) -> Result<Plan> {
    let (table, family) = (&place.table, place.family.name());
    let about = format!("iptables default policy for chain {chain} on table {table} for {family}");
    let done = format!("Set default policy for {chain} to {policy} family {family}");
    let chain = place.chain(&chain)?;
    if !matches!(policy.as_str(), "ACCEPT" | "DROP") {
        return Err(CallError::bad_argument("the policy must be ACCEPT or DROP"));
    }
    let Some(old) = chain.read(probe)?.and_then(|found| found.policy) else {
        fail!("{table} has no built-in chain {}, and only those have a policy", chain.name);
    };
    let plan = if old == policy {
        Plan::settled(format!("{about} already set to {policy}"))
    } else {
        pending(&place.name, format!("{about} needs to be set to {policy}"), done, move |host| {
            reversals::offer_policy(host, &chain, &old)?;
            chain.run(host, "-P", &[policy])
        })
    };
    then_saved(probe, plan, file_of(probe, place.family, save)?)
}

/// Delete all rules of a table, or of one `chain`.
#[state(loose)]
fn flush(
    probe: &Probe,
    #[flatten] place: Place,
    #[default("")]
    #[not_null]
    chain: String,
    save: Option<Value>,
) -> Result<Plan> {
    let (name, table, family) = (&place.name, &place.table, place.family.name());
    let done = format!("Flush iptables rules in {table} table {chain} chain {family} family");
    let chain = Chain::or_all(place.family, table, &chain)?;
    let mut filled = if chain.name.is_empty() { chain.read_table(probe)? } else { vec![chain.read_existing(probe)?] };
    filled.retain(|found| !found.rules.is_empty());
    let plan = if filled.is_empty() {
        Plan::settled(format!("There are no iptables rules to flush in {table} table for {family}"))
    } else {
        let forecast = format!("iptables rules in {name} table {table} chain {family} family needs to be flushed");
        pending(name, forecast, done, move |host| {
            for found in filled {
                reversals::offer_removal(host, &Chain { name: found.name, ..chain.clone() }, &found.rules, None)?;
            }
            chain.run(host, "-F", &[])
        })
    };
    then_saved(probe, plan, file_of(probe, place.family, save)?)
}
