//! Answers what Python asks while it works on a request.

use brine_data::{Dict, Value, yaml};
use brine_macros::Params;
use brine_wire::{Args, Binder, CallError, Context, Kwargs, Mode, Params, PythonKind, Result, Returned, fail};

use super::{Dispatcher, claims, install, lacks_grains, mapping, packages, states};
use crate::host::process;
use crate::host::umask::Umask;
use crate::{Host, dispatch, registry};

/// What a module calls runs with the umask and the working directory that the module has set, as in one process.
pub fn answer(host: &Host, salt: Option<&dyn Dispatcher>, mut question: Dict) -> Result<Value> {
    let umask = question.remove("umask").as_ref().and_then(Value::as_i64);
    let folder = question.remove("folder");
    let in_folder = || match folder.as_ref().and_then(Value::as_str) {
        Some(folder) => process::in_folder(folder.as_ref(), || work(host, salt, question)),
        None => work(host, salt, question),
    };
    match umask {
        Some(umask) => Umask(umask as u32).during(|_| in_folder()),
        None => in_folder(),
    }
}

fn work(host: &Host, salt: Option<&dyn Dispatcher>, mut question: Dict) -> Result<Value> {
    let mut take = |key: &str| question.remove(key).unwrap_or_default();
    let op = take("op").to_string();
    let function = take("function").to_string();
    let args = Args { positional: take("args").as_items().into(), keywords: mapping(take("kwargs")) };
    match (op.as_str(), salt) {
        ("call", _) => {
            let returned = match salt {
                Some(salt) => salt.call(&function, args)?,
                None => call_built_in(host, &function, args)?,
            };
            Ok(vec![returned.value, returned.retcode.into()].into())
        }
        ("has", Some(salt)) => salt.has_function(&function).map(Value::from),
        ("find_import", Some(salt)) => salt.find_import(&take("url").to_string()).map(Value::from),
        ("state", _) => {
            let mode = if take("test").is_truthy() { Mode::Test } else { Mode::Apply };
            let run = |host: &Host| states::run_built_in(host, &function, args, mode);
            host.in_turn(registry::state_contends(&function), run).map(Value::from)
        }
        ("read", _) => read(host, &take("name").to_string(), question.get("key")),
        ("running", _) => Ok(states::results_so_far(host).into()),
        ("lowstate", _) => Ok(host.chunks().iter().map(|chunk| states::low_of(host, chunk)).collect()),
        ("companions", _) => Ok(states::companions(host)),
        ("lenders", _) => {
            let name = take("kind");
            let mut kinds = PythonKind::FOR_HOSTS.into_iter().chain(PythonKind::FOR_CONTROLLER);
            let kind = kinds.find(|kind| name == *kind.name()).context(|| format!("{name} is no kind of module"))?;
            Ok(install::catalog(&claims::lenders(host, kind)?))
        }
        ("describe_package", _) => packages::describe(host, &take("name").to_string()).map(Value::from),
        ("fetch_package", _) => packages::fetch(host, &take("name").to_string()).map(Value::from),
        ("load_yaml", _) => yaml::load(&take("text").to_string()).context(|| "invalid YAML"),
        ("dump_yaml", _) => {
            let options = YamlOptions::bind(&mut Binder::new(Args::keywords(mapping(take("options")))))?;
            let mut data = take("data");
            data.set_ordered(true);
            Ok(yaml::dump(&data, &options.style()?).into())
        }
        _ => fail!("Python asked for '{op}', which brine does not know"),
    }
}

/// Python has already looked among the site's own functions.
fn call_built_in(host: &Host, function: &str, args: Args) -> Result<Returned> {
    host.in_turn(registry::function_contends(function), |host| dispatch::built_in(&host.for_module(), function, args))
}

/// All of the opts, grains or pillar, or the part of them under one key.
fn read(host: &Host, name: &str, key: Option<&Value>) -> Result<Value> {
    let part = |whole: &Dict, key: &Value| Dict::from_iter(whole.get_key_value(key));
    let whole = match (name, key) {
        ("grains", Some(key)) => {
            let are_known_here = host.python().on_controller.is_none() && !lacks_grains(host);
            if are_known_here && host.grains().contains_key(key) {
                return Ok(part(&host.grains(), key).into());
            }
            // With no delimiter, a colon is a part of the name.
            let args = Args::positional([key.clone()]).with("delimiter", "");
            return Ok(host.controller().call("grains.item", args)?.value);
        }
        ("grains", None) => return Ok(host.controller().call("grains.items", Args::default())?.value),
        ("pillar", _) => host.controller().recall("pillar.raw")?,
        _ => host.controller().recall("config.items")?,
    };
    Ok(key.map_or_else(|| Dict::clone(&whole), |key| part(&whole, key)).into())
}

/// PyYAML's arguments, with Salt's defaults.
#[derive(Params)]
struct YamlOptions {
    default_flow_style: Option<bool>,
    #[default(true)]
    allow_unicode: bool,
    #[default(true)]
    sort_keys: bool,
    #[default(2)]
    indent: i32,
    #[default(80)]
    width: f64,
    #[default(false)]
    explicit_start: bool,
    #[default(false)]
    explicit_end: bool,
    others: Kwargs,
}

impl YamlOptions {
    fn style(&self) -> Result<yaml::Style> {
        if let Some(option) = self.others.0.keys().next() {
            return Err(CallError::unsupported(format_args!("brine's YAML lacks the option '{option}'")));
        }
        Ok(yaml::Style {
            flow: match self.default_flow_style {
                Some(true) => yaml::Flow::Always,
                Some(false) => yaml::Flow::Block,
                None => yaml::Flow::Leaves,
            },
            unicode: self.allow_unicode,
            sort_keys: self.sort_keys,
            indent: self.indent,
            width: self.width as i32,
            explicit_start: self.explicit_start,
            explicit_end: self.explicit_end,
        })
    }
}
