//! Calls to the user's macros.

use std::sync::Arc;

use minijinja::Value;

use super::Call;
use crate::fault::{Result, entered, fail, fault};
use crate::object::{Kind, Obj};

pub struct Macro {
    pub name: Arc<str>,
    /// Each parameter, with `=` after it if it has a default, or `+` if it is `caller`, `varargs` or `kwargs`.
    pub signature: Arc<str>,
    pub body: Value,
}

impl Macro {
    fn parameters(&self) -> impl Iterator<Item = &str> {
        self.signature.split_terminator(',')
    }

    pub fn field(&self, name: &str) -> Option<Obj> {
        let takes = |implicit| Some(self.parameters().any(|parameter| parameter == implicit).into());
        let explicit = self.parameters().filter(|name| !name.ends_with('+')).map(|name| name.trim_end_matches('='));
        match name {
            "name" => Some(self.name.clone().into()),
            "arguments" => Some(Kind::Tuple.of(explicit)),
            "caller" => takes("caller+"),
            "catch_varargs" => takes("varargs+"),
            "catch_kwargs" => takes("kwargs+"),
            _ => None,
        }
    }

    pub fn call(&self, mut call: Call<'_, '_, '_>) -> Result {
        let run = call.run()?.clone();
        run.step()?;
        let named = |error: crate::fault::Fault| fault(format_args!("{}: {}", self.name, error.detail().unwrap_or("")));
        let values = self.bind(&mut call).map_err(named)?;
        let text = run.trace.collecting(|| self.body.call(call.state, &values));
        let text = text.map_err(|inner| entered(format!("{}() called", self.name), inner))?;
        Ok(Obj::from(&text))
    }

    fn bind(&self, call: &mut Call<'_, '_, '_>) -> Result<Vec<Value>> {
        let mut values = Vec::new();
        for parameter in self.parameters() {
            let name = parameter.trim_end_matches(['=', '+']);
            let value = match parameter {
                "varargs+" => Kind::Tuple.of(call.positional.drain(..)),
                "kwargs+" => Obj::dict(call.keywords.drain(..))?,
                "caller+" => call.keyword(name),
                _ => {
                    if call.positional.is_empty() {
                        call.keyword(name)
                    } else {
                        call.positional.remove(0)
                    }
                }
            };
            values.push(match value {
                // The macro's own code fills in the default, where it finds minijinja's undefined.
                Obj::Omitted if parameter.ends_with('=') => Value::UNDEFINED,
                Obj::Omitted => Obj::undefined(format!("{}() was called without '{name}'", self.name)).into(),
                given => given.into(),
            });
        }
        if !call.positional.is_empty() {
            fail!("there are too many arguments");
        }
        call.refuse_keywords()?;
        Ok(values)
    }
}
