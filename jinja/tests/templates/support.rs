//! Files and a host for templates under test.

use std::sync::Arc;

use brine_data::{Dict, Value, dict, merge, traverse};
use brine_jinja::{Convention, Loader, Options, Parameter, Renderer, Salt, Source};
use brine_wire::{Args, CallError, Lookup};
use parking_lot::Mutex;

const FUNCTIONS: [&str; 4] = ["test.echo", "test.arg", "pillar.get", "defaults.merge"];

pub struct Files(pub Dict);

impl Loader for Files {
    fn load(&self, path: &str) -> Result<Option<String>, CallError> {
        Ok(self.0.get_str(path).map(Into::into))
    }
}

/// It notes what it is asked.
pub struct Host {
    pub pillar: Mutex<Arc<Dict>>,
    pub asked: Mutex<Vec<String>>,
}

impl Host {
    pub fn new() -> Arc<Self> {
        Arc::new(Self { pillar: Arc::new(dict! { "app" => dict! { "port" => 80 } }).into(), asked: Mutex::default() })
    }
}

impl Salt for Host {
    fn call(&self, function: &str, args: Args) -> Result<Value, CallError> {
        self.asked.lock().push(format!("{function}{:?}", args.positional));
        Ok(match (function, args.positional.as_slice()) {
            ("test.echo", [text]) => text.clone(),
            ("match.compound", [Value::Str(target)]) => (target == "G@os:Debian").into(),
            ("slsutil.renderer", _) => {
                let again = "{{ salt.slsutil.renderer() }}";
                render(again, Dict::new(), &Options::default(), &Host::new()).map_err(CallError::failed)?.into()
            }
            ("test.arg", _) => dict! { "args" => args.positional, "kwargs" => args.keywords }.into(),
            ("pillar.get", [Value::Str(key), default @ ..]) => {
                traverse::get(&self.pillar.lock(), key, ":").or(default.first()).map_or("".into(), Value::clone)
            }
            ("defaults.merge", [dest, source]) => {
                let mut merged = dest.clone();
                merge::update_value(&mut merged, source.clone(), false);
                merged
            }
            _ => return Err(CallError::failed(format!("there is no function {function}"))),
        })
    }

    fn has_function(&self, function: &str) -> Result<bool, CallError> {
        Ok(FUNCTIONS.contains(&function))
    }

    fn convention(&self, function: &str) -> Convention {
        match function {
            "pillar.get" => Convention::Lookup(Lookup::Pillar),
            "defaults.merge" => Convention::InPlace {
                target: Parameter { position: 0, name: "dest" },
                source: Parameter { position: 1, name: "src" },
                switch: Some(Parameter { position: 3, name: "in_place" }),
            },
            _ => Convention::Plain,
        }
    }

    fn grains(&self, wanted: Option<&str>) -> Result<Arc<Dict>, CallError> {
        self.asked.lock().push(format!("grains {}", wanted.unwrap_or("*")));
        Ok(Arc::new(dict! { "os" => "Debian" }))
    }

    fn pillar(&self) -> Result<Arc<Dict>, CallError> {
        self.asked.lock().push("pillar".into());
        Ok(self.pillar.lock().clone())
    }

    fn opts(&self) -> Arc<Dict> {
        Arc::new(dict! { "id" => "host1" })
    }

    fn replace_pillar(&self, pillar: Dict) {
        *self.pillar.lock() = Arc::new(pillar);
    }

    fn update_grains(&self, grains: Dict) {
        self.asked.lock().push(format!("set grains {grains:?}"));
    }
}

/// Renders the text as `x/init.sls`.
pub fn render(text: &str, files: Dict, options: &Options, host: &Arc<Host>) -> Result<String, String> {
    let variables = dict! { "sls" => "x", "tpldir" => "x", "saltenv" => "base" };
    let renderer = Renderer::new(options, Arc::new(Files(files)));
    renderer.render(Source { name: "x/init.sls", text }, variables, host.clone()).map_err(|error| error.to_string())
}
