//! The minijinja filters that `rewrite` puts in place of the user's operations.

use std::time::Duration;

use minijinja::{Environment, State, Value};

use super::loops::Loop;
use super::macros::Macro;
use super::{Call, Run, Scope, Thing, files, members, scope};
use crate::fault::{Result, fail, fault};
use crate::object::{Kind, Obj};
use crate::{builtins, python};

/// The subject of a filter, and then its arguments.
#[derive(Clone, Copy)]
struct Operands<'a>(&'a [Value]);

impl<'a> Operands<'a> {
    fn raw(self, position: usize) -> &'a Value {
        self.0.get(position).unwrap_or(&Value::UNDEFINED)
    }

    fn get(self, position: usize) -> Obj {
        self.raw(position).into()
    }

    fn name(self, position: usize) -> &'a str {
        self.raw(position).as_str().unwrap_or_default()
    }

    fn list(self, position: usize) -> Result<Vec<Obj>> {
        Ok(self.raw(position).try_iter()?.map(|item| Obj::from(&item)).collect())
    }

    fn scope(self, position: usize) -> Option<&'a Scope> {
        self.raw(position).downcast_object_ref()
    }
}

type Operation = fn(&mut State<'_, '_>, Operands<'_>) -> Result;

/// The comments show how `rewrite` writes each, which gives the positions of its operands.
const OPERATIONS: &[(&str, Operation)] = &[
    ("blank", |_, _| Ok(Obj::Blank)),
    // [items]|list
    ("list", |state, given| Run::of(state)?.charge(given.list(0)?.into())),
    ("tuple", |state, given| Run::of(state)?.charge(Kind::Tuple.of(given.list(0)?))),
    ("dict", dict),
    ("truth", |_, given| Ok(given.get(0).truth()?.into())),
    ("negate", |_, given| Ok((!given.get(0).truth()?).into())),
    ("testable", testable),
    // value|sign(operator)
    ("sign", |_, given| python::sign(given.name(1), &given.get(0))),
    // left|binary(operator, right)
    ("binary", |state, given| Run::of(state)?.charge(python::binary(given.name(1), &given.get(0), &given.get(2))?)),
    ("compare", compare),
    // owner|attribute(name, label)
    ("attribute", |state, given| members::attribute(state, &given.get(0), &given.get(1), given.name(2).into())),
    ("item", |state, given| members::item(state, &given.get(0), &given.get(1), given.name(2).into())),
    ("slice", slice),
    ("store", store),
    ("call", call),
    ("filter", filter),
    ("test", test),
    ("callable", callable),
    ("is_omitted", |_, given| Ok(given.raw(0).is_undefined().into())),
    // name|import(scope)
    ("import", |state, given| files::import(state, &given.get(0), given.scope(1))),
    // names|include(scope, ignore_missing)
    ("include", |state, given| files::include(state, &given.get(0), given.scope(1), given.raw(2).is_true())),
    ("parent", |state, given| files::parent(state, &given.get(0))),
    ("export", export),
    // true|collect and false|collect stand around a block whose text is kept.
    ("collect", collect),
    // none|clock gives the start for label|profiled(start).
    ("clock", |state, _| Ok(Run::of(state)?.began.elapsed().as_secs_f64().into())),
    ("profiled", profiled),
    // items|loop_over makes the loop, which is the subject of the others.
    ("loop_over", |_, given| Ok(Thing::Loop(Loop::over(&given.get(0), 0)?).into())),
    ("loop_filter", |_, given| Ok(Loop::of(&given.get(0))?.filter.set(given.raw(1).clone()).is_ok().into())),
    ("loop_recurse", loop_recurse),
    ("loop_advance", |state, given| Ok(Loop::of(&given.get(0))?.advance(state)?.into())),
    ("loop_item", |_, given| Ok(Loop::of(&given.get(0))?.item())),
    ("loop_was_empty", |_, given| Ok(Loop::of(&given.get(0))?.was_empty().into())),
    ("loop_jump", loop_jump),
    ("loop_is_jumping", |_, given| Ok(Loop::of(&given.get(0))?.is_jumping().into())),
];

pub fn install(environment: &mut Environment<'static>) {
    for (name, operation) in OPERATIONS {
        environment.add_filter(*name, move |state: &mut State<'_, '_>, given: &[Value]| -> Result<Value> {
            operation(state, Operands(given)).map(Value::from)
        });
    }
    environment.add_filter("variable", variable);
    environment.add_filter("printed", printed);
    environment.add_filter("unpack", unpack);
    environment.add_filter("endless", |_: &[Value]| Value::make_iterable(|| std::iter::repeat(())));
}

/// value|printed(line)
fn printed(state: &State<'_, '_>, value: Value, line: usize) -> Result<Value> {
    Run::of(state)?.trace.expect_value(line);
    Ok(value)
}

fn collect(state: &mut State<'_, '_>, given: Operands<'_>) -> Result {
    Run::of(state)?.trace.change_depth(if given.raw(0).is_true() { 1 } else { -1 });
    Ok(Obj::Blank)
}

fn profiled(state: &mut State<'_, '_>, given: Operands<'_>) -> Result {
    let run = Run::of(state)?;
    run.host.stop_recording();
    let start = Duration::try_from_secs_f64(given.raw(1).clone().try_into()?).map_err(fault)?;
    run.host.note_block(&given.get(0).output()?, run.began.elapsed().saturating_sub(start));
    Ok(Obj::Blank)
}

/// minijinja holds the variables that the file has set; the others are in its scope.
fn variable(state: &State<'_, '_>, given: &[Value]) -> Result<Value> {
    let given = Operands(given);
    if !given.raw(0).is_undefined() {
        return Ok(given.raw(0).clone());
    }
    let scope = given.scope(2).ok_or_else(|| fault("the render has not started"))?;
    scope.lookup(given.name(1).into(), Run::of(state)?).map(Value::from)
}

fn unpack(value: &Value, count: usize) -> Result<Value> {
    let value = Obj::from(value);
    if !value.is_iterable() {
        return Err(value.mismatch(&format!("{count} values to unpack")));
    }
    let items = value.items()?;
    if items.len() != count {
        fail!("expected {count} values to unpack, found {} of length {}", value.kind(), items.len());
    }
    Ok(items.into_iter().map(Value::from).collect())
}

/// `a|compare(["<", b, "<", c])`, for `a < b < c`.
fn compare(state: &mut State<'_, '_>, given: Operands<'_>) -> Result {
    let mut left = given.get(0);
    for [operator, right] in given.list(1)?.as_chunks().0 {
        let holds = match (operator.str()?, right.as_thing()) {
            (operator @ ("in" | "not in"), Some(Thing::Salt(_))) => {
                Run::of(state)?.host.has_function(left.str()?)? == (operator == "in")
            }
            (operator, _) => python::compare(operator, &left, right)?,
        };
        if !holds {
            return Ok(false.into());
        }
        left = right.clone();
    }
    Ok(true.into())
}

/// `[key, value, key, value]|dict`.
fn dict(state: &mut State<'_, '_>, given: Operands<'_>) -> Result {
    let run = Run::of(state)?;
    let flat = given.list(0)?;
    let (pairs, _) = flat.as_chunks();
    run.charge(Obj::dict(pairs.iter().map(|[key, value]| (key, value.clone())))?)
}

/// An operand of `and` or `or`, unchanged. minijinja's own test of it cannot fail, so any error is raised here.
fn testable(_: &mut State<'_, '_>, given: Operands<'_>) -> Result {
    let value = given.get(0);
    value.truth()?;
    Ok(value)
}

/// `value|slice(start, stop, step)`.
fn slice(state: &mut State<'_, '_>, given: Operands<'_>) -> Result {
    let bounds = [given.get(1), given.get(2), given.get(3)];
    Run::of(state)?.charge(python::slice(&given.get(0), bounds)?)
}

/// `namespace|store(name, value)`.
fn store(_: &mut State<'_, '_>, given: Operands<'_>) -> Result {
    let owner = given.get(0);
    let Some(Thing::Namespace(map)) = owner.as_thing() else {
        return Err(owner.mismatch("a namespace() to set an attribute of"));
    };
    map.insert(given.get(1), given.get(2))?;
    Ok(Obj::None)
}

/// `callee|call([values], shape)`. See [`Call::spread`].
fn call(state: &mut State<'_, '_>, given: Operands<'_>) -> Result {
    let result = Call::spread(state, given.list(1)?, given.name(2))?.invoke(&given.get(0))?;
    Run::of(state)?.charge(result)
}

/// `subject|filter(name, [values], shape)`.
fn filter(state: &mut State<'_, '_>, given: Operands<'_>) -> Result {
    let call = Call::spread(state, given.list(2)?, given.name(3))?.with_subject(given.get(0));
    let result = builtins::filter(given.name(1), call)?;
    Run::of(state)?.charge(result)
}

/// `subject|test(name, [values], shape)`.
fn test(state: &mut State<'_, '_>, given: Operands<'_>) -> Result {
    let call = Call::spread(state, given.list(2)?, given.name(3))?.with_subject(given.get(0));
    builtins::test(given.name(1), call).map(Obj::from)
}

/// `body|callable(name, signature)`, where the body is a macro of minijinja's.
fn callable(_: &mut State<'_, '_>, given: Operands<'_>) -> Result {
    let name = given.name(1).into();
    let signature = given.name(2).into();
    Ok(Thing::Macro(Macro { name, signature, body: given.raw(0).clone() }).into())
}

/// `scope|export`, at the end of a file, keeps its variables for those who import it.
fn export(state: &mut State<'_, '_>, given: Operands<'_>) -> Result {
    if let Some(scope) = given.scope(0) {
        scope.exported.get_or_init(|| scope::local_variables(state));
    }
    Ok(Obj::None)
}

/// `loop|loop_recurse(body)` runs the outermost level of a recursive loop.
fn loop_recurse(state: &mut State<'_, '_>, given: Operands<'_>) -> Result {
    let body = Loop::of(&given.get(0))?.body.get_or_init(|| given.raw(1).clone()).clone();
    Ok(Obj::from(&body.call(state, &[given.raw(0).clone()])?))
}

/// `loop|loop_jump(is_break)`.
fn loop_jump(_: &mut State<'_, '_>, given: Operands<'_>) -> Result {
    Loop::of(&given.get(0))?.jump(given.raw(1).is_true());
    Ok(Obj::None)
}
