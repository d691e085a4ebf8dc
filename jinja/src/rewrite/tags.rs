//! Conditions, assignments, blocks and imports.

use brine_data::suggest;

use super::target::Target;
use super::{Code, Opening, Result, Rewriter, SyntaxError};
use crate::limits;

const TAGS: &str = "if elif else endif for endfor break continue set endset do print with endwith filter endfilter macro \
    endmacro call endcall block endblock extends include import from autoescape endautoescape import_yaml import_json \
    import_text load_yaml load_json load_text endload profile endprofile";

impl<'s> Rewriter<'s> {
    /// A whole tag after its name, with any body.
    pub(super) fn statement(&mut self, name: &'s str, within: Option<Opening<'_>>) -> Result<String> {
        match name {
            "if" => self.condition(),
            "for" => self.for_loop(),
            "set" => self.assignment(),
            "with" => self.with(),
            "filter" => self.filter_block(),
            "macro" => self.macro_definition(),
            "call" => self.call_block(),
            "block" => self.block(),
            "autoescape" => self.autoescape(),
            "load_yaml" | "load_json" | "load_text" => self.load(name),
            "profile" => self.profile(),
            _ => {
                let out = self.simple_statement(name, within)?;
                self.tokens.expect_end()?;
                Ok(out)
            }
        }
    }

    fn simple_statement(&mut self, name: &'s str, within: Option<Opening<'_>>) -> Result<String> {
        match name {
            "break" | "continue" => self.jump(name),
            "do" => {
                let value = self.tuple(Self::expression)?;
                self.effect(value)
            }
            "print" => {
                let value = self.expression()?;
                self.print(value)
            }
            "extends" => {
                let parent = self.expression()?.pipe("parent", []);
                Ok(self.tag("{%", &format!("extends {}", self.finish(parent)?), "%}"))
            }
            "include" => self.include(),
            "from" => self.import_names(),
            "import" | "import_yaml" | "import_json" | "import_text" => self.import(name),
            _ => Err(self.unknown_tag(name, within)),
        }
    }

    fn unknown_tag(&self, name: &str, within: Option<Opening<'_>>) -> SyntaxError {
        if !TAGS.split(' ').any(|tag| tag == name) {
            return self.tokens.error(format!("there is no tag '{name}'{}", suggest::hint(name, TAGS.split(' '))));
        }
        self.tokens.error(match within {
            Some(Opening { tag, line, .. }) => format!("'{name}' does not belong to the '{tag}' of line {line}"),
            None => format!("'{name}' belongs to no open tag"),
        })
    }

    fn condition(&mut self) -> Result<String> {
        let mut out = String::new();
        let mut tag = "if";
        let branches = self.branches;
        while tag != "endif" {
            self.branches += 1;
            if self.branches > limits::CHAIN {
                return Err(self.tokens.error(format!("an 'if' has more than {} branches", limits::CHAIN)));
            }
            let (test, ends): (_, &[_]) = if tag == "else" {
                (String::new(), &["endif"])
            } else {
                let test = self.tuple(Self::expression)?.pipe("truth", []);
                (self.finish(test)?, &["elif", "else", "endif"])
            };
            out += &self.tag("{%", &format!("{tag} {test}"), "%}");
            let (body, next_tag) = self.open_body(tag, ends)?;
            out += &body;
            tag = next_tag;
        }
        self.branches = branches;
        self.tokens.expect_end()?;
        Ok(out + "{% endif %}")
    }

    fn assignment(&mut self) -> Result<String> {
        let target = self.target()?;
        if self.tokens.skip("=") {
            let value = self.tuple(Self::expression)?;
            self.tokens.expect_end()?;
            return self.assign(&target, value);
        }
        if !self.tokens.at_end() && !matches!(self.tokens.current(), "|" | ":") {
            return Err(self.tokens.unexpected("'='"));
        }
        let value = self.filters(self.raw("__text"))?;
        Ok(self.capture("set", "endset")? + &self.assign(&target, value)?)
    }

    fn load(&mut self, filter: &str) -> Result<String> {
        self.tokens.expect("as")?;
        let target = self.target()?;
        let value = self.raw("__text").filter(filter);
        Ok(self.capture(filter, "endload")? + &self.assign(&target, value)?)
    }

    fn filter_block(&mut self) -> Result<String> {
        let first = self.filter(self.raw("__text"))?;
        let value = self.filters(first)?;
        Ok(self.capture("filter", "endfilter")? + &self.print(value)?)
    }

    /// Puts the text of a body into `__text`.
    fn capture(&mut self, tag: &str, end: &str) -> Result<String> {
        let body = self.closed_body(tag, end)?;
        let kept = format!("{{% set __text %}}{}{{% endset %}}", Self::own_scope(&body));
        Ok(format!("{{% set __ = true|collect %}}{kept}{{% set __ = false|collect %}}{}", self.follow_jump()))
    }

    /// All values are computed before any is assigned, so that none sees another's new variable.
    fn with(&mut self) -> Result<String> {
        let mut values = String::new();
        let mut assignments = String::new();
        let mut count = 0;
        while !self.tokens.at_end() && (count == 0 || self.tokens.skip(",")) {
            let target = self.target()?;
            let held = format!("__with{count}");
            self.tokens.expect("=")?;
            let value = self.expression()?;
            values += &self.set(&held, value)?;
            assignments += &self.assign(&target, self.raw(held))?;
            count += 1;
        }
        let body = self.closed_body("with", "endwith")?;
        Ok(Self::own_scope(&(values + &assignments + &body)) + &self.follow_jump())
    }

    fn profile(&mut self) -> Result<String> {
        self.tokens.expect("as")?;
        let label = self.expression()?;
        let (name, start) = (format!("__label{}", self.depth), format!("__start{}", self.depth));
        let before = self.set(&name, label)? + &self.set(&start, self.raw("none").pipe("clock", []))?;
        let body = self.closed_body("profile", "endprofile")?;
        Ok(before + &body + &self.effect(self.raw(name).pipe("profiled", [Code::raw(start)]))?)
    }

    fn autoescape(&mut self) -> Result<String> {
        let enabled = match self.tokens.advance() {
            "true" | "True" => true,
            "false" | "False" => false,
            _ => return Err(self.tokens.error("brine's 'autoescape' takes only true or false")),
        };
        let outer = std::mem::replace(&mut self.autoescape, enabled);
        let body = self.closed_body("autoescape", "endautoescape")?;
        self.autoescape = outer;
        Ok(Self::own_scope(&body) + &self.follow_jump())
    }

    fn block(&mut self) -> Result<String> {
        let name = self.tokens.name("the name of a block")?;
        self.tokens.skip("scoped");
        let required = self.tokens.skip("required");
        let opening = self.tag("{%", &format!("block {name}{}", if required { " required" } else { "" }), "%}");
        let (body, _) = self.outside_loop(|this| this.open_body("block", &["endblock"]))?;
        self.tokens.skip(name);
        self.tokens.expect_end()?;
        Ok(opening + if required { "" } else { &body } + "{% endblock %}")
    }

    fn include(&mut self) -> Result<String> {
        let names = self.expression()?;
        let optional = Code::raw(self.tokens.skip_pair("ignore", "missing").to_string());
        let scope = self.shared_scope(true);
        self.print(names.pipe("include", [scope, optional]))
    }

    fn import(&mut self, tag: &str) -> Result<String> {
        let path = self.expression()?;
        self.tokens.expect("as")?;
        let target = Target::Name(self.assignable_name()?);
        let module = path.pipe("import", [self.shared_scope(false)]);
        match tag.strip_prefix("import_") {
            Some(format) => self.assign(&target, module.filter(&format!("load_{format}"))),
            None => self.assign(&target, module),
        }
    }

    fn import_names(&mut self) -> Result<String> {
        let path = self.expression()?;
        self.tokens.expect("import")?;
        let mut assignments = String::new();
        while !(matches!(self.tokens.current(), "with" | "without") && self.tokens.ahead(1) == "context") {
            let name = self.assignable_name()?;
            if name.starts_with('_') {
                return Err(self.tokens.error(format!("'{name}' cannot be imported, as it starts with an underscore")));
            }
            let alias = if self.tokens.skip("as") { self.assignable_name()? } else { name };
            let value = self.raw("__module").pipe("attribute", [Code::text(name), Code::text("")]);
            assignments += &self.assign(&Target::Name(alias), value)?;
            if !self.tokens.skip(",") {
                break;
            }
        }
        let module = path.pipe("import", [self.shared_scope(false)]);
        Ok(self.set("__module", module)? + &assignments)
    }

    /// Reads `with context` or `without context`, and gives the scope to hand on, or none.
    fn shared_scope(&mut self, default: bool) -> Code {
        let shared =
            self.tokens.skip_pair("with", "context") || (!self.tokens.skip_pair("without", "context") && default);
        if shared {
            self.context_uses += 1;
        }
        Code::raw(if shared { "__scope" } else { "none" })
    }
}
