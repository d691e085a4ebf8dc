//! The minijinja filters that `rewrite` puts in place of the user's operations.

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

const OPERATIONS: &[(&str, Operation)] = &[
    ("blank", |_, _| Ok(Obj::Blank)),
    ("list", |state, given| Run::of(state)?.charge(given.list(0)?.into())),
    ("tuple", |state, given| Run::of(state)?.charge(Kind::Tuple.of(given.list(0)?))),
    ("dict", |state, given| {
        Run::of(state)?.charge(Obj::dict(given.list(0)?.as_chunks().0.iter().map(|[key, value]| (key, value.clone())))?)
    }),
    ("truth", |_, given| Ok(given.get(0).truth()?.into())),
    ("negate", |_, given| Ok((!given.get(0).truth()?).into())),
    ("testable", |_, given| given.get(0).truth().map(|_| given.get(0))),
    ("sign", |_, given| python::sign(given.name(1), &given.get(0))),
    ("binary", |state, given| Run::of(state)?.charge(python::binary(given.name(1), &given.get(0), &given.get(2))?)),
    ("compare", compare),
    ("attribute", |state, given| members::attribute(state, &given.get(0), &given.get(1), given.name(2).into())),
    ("item", |state, given| members::item(state, &given.get(0), &given.get(1), given.name(2).into())),
    ("slice", |state, given| Run::of(state)?.charge(python::slice(&given.get(0), [1, 2, 3].map(|at| given.get(at)))?)),
    ("store", |_, given| match given.get(0).as_thing() {
        Some(Thing::Namespace(map)) => map.insert(given.get(1), given.get(2)).map(Obj::from),
        _ => Err(given.get(0).mismatch("a namespace() to set an attribute of")),
    }),
    ("call", |state, given| {
        let result = Call::spread(state, given.list(1)?, given.name(2))?.invoke(&given.get(0))?;
        Run::of(state)?.charge(result)
    }),
    ("filter", |state, given| {
        let call = Call::spread(state, given.list(2)?, given.name(3))?.with_subject(given.get(0));
        let result = builtins::filter(given.name(1), call)?;
        Run::of(state)?.charge(result)
    }),
    ("test", |state, given| {
        let call = Call::spread(state, given.list(2)?, given.name(3))?.with_subject(given.get(0));
        builtins::test(given.name(1), call).map(Obj::from)
    }),
    ("callable", |_, given| {
        let (name, signature) = (given.name(1).into(), given.name(2).into());
        Ok(Thing::Macro(Macro { name, signature, body: given.raw(0).clone() }).into())
    }),
    ("is_omitted", |_, given| Ok(given.raw(0).is_undefined().into())),
    ("import", |state, given| files::import(state, &given.get(0), given.scope(1))),
    ("include", |state, given| files::include(state, &given.get(0), given.scope(1), given.raw(2).is_true())),
    ("parent", |state, given| files::parent(state, &given.get(0))),
    ("export", |state, given| {
        given.scope(0).map(|scope| scope.exported.get_or_init(|| scope::local_variables(state)));
        Ok(Obj::None)
    }),
    ("loop_over", |_, given| Ok(Thing::Loop(Loop::over(&given.get(0), 0)?).into())),
    ("loop_filter", |_, given| Ok(Loop::of(&given.get(0))?.filter.set(given.raw(1).clone()).is_ok().into())),
    ("loop_recurse", |state, given| {
        let body = Loop::of(&given.get(0))?.body.get_or_init(|| given.raw(1).clone()).clone();
        Ok(Obj::from(&body.call(state, &[given.raw(0).clone()])?))
    }),
    ("loop_advance", |state, given| Ok(Loop::of(&given.get(0))?.advance(state)?.into())),
    ("loop_item", |_, given| Ok(Loop::of(&given.get(0))?.item())),
    ("loop_was_empty", |_, given| Ok(Loop::of(&given.get(0))?.was_empty().into())),
    ("loop_jump", |_, given| Loop::of(&given.get(0)).map(|turns| turns.jump(given.raw(1).is_true())).map(Obj::from)),
    ("loop_is_jumping", |_, given| Ok(Loop::of(&given.get(0))?.is_jumping().into())),
];

pub fn install(environment: &mut Environment<'static>) {
    for (name, operation) in OPERATIONS {
        environment.add_filter(*name, move |state: &mut State<'_, '_>, given: &[Value]| -> Result<Value> {
            operation(state, Operands(given)).map(Value::from)
        });
    }
    environment.add_filter("variable", variable);
    environment.add_filter("unpack", unpack);
    environment.add_filter("endless", |_: &[Value]| Value::make_iterable(|| std::iter::repeat(())));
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

/// `a < b < c`.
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
