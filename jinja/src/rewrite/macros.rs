//! `macro` and `call`. The runtime binds the arguments, and minijinja runs the body.

use std::collections::BTreeSet;

use super::target::Target;
use super::{Code, Result, Rewriter, VARIABLE_PREFIX};

/// A macro takes these only if its body reads them.
const IMPLICIT: [&str; 3] = ["caller", "varargs", "kwargs"];

#[derive(Default)]
struct Parameters<'s> {
    names: Vec<&'s str>,
    /// For the runtime: a name, with `=` after it if it has a default, or `+` if it is implicit.
    signature: Vec<String>,
    /// Code that fills in the defaults.
    defaults: String,
}

/// The parts of a macro of minijinja's, as code.
pub(super) struct MacroCode {
    pub parameters: String,
    pub body: String,
}

impl<'s> Rewriter<'s> {
    pub(super) fn macro_definition(&mut self) -> Result<String> {
        let name = self.assignable_name()?;
        let mut signature = String::new();
        let definition = self.define_macro(|this| {
            let parameters = this.parameters()?;
            this.macro_body(parameters, "macro", &mut signature)
        })?;
        let value = self.raw("__macro").pipe("callable", [Code::text(name), Code::text(&signature)]);
        Ok(definition + &self.assign(&Target::Name(name), value)?)
    }

    pub(super) fn call_block(&mut self) -> Result<String> {
        let mut signature = String::new();
        let mut call = String::new();
        let definition = self.define_macro(|this| {
            let parameters = if this.tokens.current() == "(" { this.parameters()? } else { Parameters::default() };
            let start = this.tokens.position();
            let value = this.operand_with_caller(Some("__caller"))?;
            if !this.tokens.text_since(start).ends_with(')') {
                return Err(this.tokens.error("'call' needs a call to a macro, such as section('name')"));
            }
            call = this.print(value)?;
            this.macro_body(parameters, "call", &mut signature)
        })?;
        let caller = self.raw("__macro").pipe("callable", [Code::text("caller"), Code::text(&signature)]);
        Ok(Self::own_scope(&(definition + &self.set("__caller", caller)? + &call)))
    }

    fn parameters(&mut self) -> Result<Parameters<'s>> {
        let mut parameters = Parameters::default();
        self.tokens.expect("(")?;
        self.separated(")", |this| this.parameter(&mut parameters))?;
        Ok(parameters)
    }

    fn parameter(&mut self, parameters: &mut Parameters<'s>) -> Result<()> {
        let name = self.assignable_name()?;
        if parameters.names.contains(&name) {
            return Err(self.tokens.error(format!("the parameter '{name}' is repeated")));
        }
        parameters.names.push(name);
        if !self.tokens.skip("=") {
            parameters.signature.push(name.into());
            return Ok(());
        }

        let default = self.expression()?;
        let fill = self.assign(&Target::Name(name), default)?;
        parameters.defaults += &format!("{{% if {VARIABLE_PREFIX}{name}|is_omitted %}}{fill}{{% endif %}}");
        parameters.signature.push(format!("{name}="));
        Ok(())
    }

    /// Also fills in `signature`, which is known only once the body has shown what it reads.
    fn macro_body(&mut self, mut parameters: Parameters<'s>, tag: &str, signature: &mut String) -> Result<MacroCode> {
        let first_read = self.names_read.len();
        let body = self.closed_body(tag, &format!("end{tag}"))?;
        for name in IMPLICIT {
            if !parameters.names.contains(&name) && self.names_read.iter().skip(first_read).any(|read| *read == name) {
                parameters.names.push(name);
                parameters.signature.push(format!("{name}+"));
            }
        }
        *signature = parameters.signature.join(",");
        Ok(MacroCode { parameters: variables(parameters.names), body: parameters.defaults + &body })
    }

    /// Defines `__macro` from the parameters and body that `parse` gives.
    pub(super) fn define_macro(&mut self, parse: impl FnOnce(&mut Self) -> Result<MacroCode>) -> Result<String> {
        let first_read = self.names_read.len();
        let context_uses = self.context_uses;
        let MacroCode { parameters, body } = self.outside_loop(parse)?;
        // minijinja encloses only the variables that it sees read before they are set, and none for an include.
        let enclosed: BTreeSet<_> = if self.context_uses > context_uses {
            self.tokens.names().chain(["loop"]).collect()
        } else {
            self.names_read.iter().skip(first_read).copied().collect()
        };
        let mention = format!("{{% if false %}}{{{{ [{}] }}}}{{% endif %}}", variables(enclosed));
        Ok(format!("{{% macro __macro({parameters}) %}}{mention}{body}{{% endmacro %}}"))
    }
}

fn variables<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    names.into_iter().map(|name| format!("{VARIABLE_PREFIX}{name}")).collect::<Vec<_>>().join(",")
}
