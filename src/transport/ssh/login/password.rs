//! The two methods that send a password: `password` and `keyboard-interactive`.

use russh::client::{AuthResult, KeyboardInteractiveAuthResponse as Reply, Prompt};

use super::Login;
use crate::secret::Secret;
use crate::transport::error::{Result, printable};

const MAX_ROUNDS: usize = 16;
/// Words in a prompt that asks for a second factor. A password's prompt can be in any language.
const SECOND_FACTOR: [&str; 7] = ["code", "token", "otp", "one-time", "oath", "yubikey", "factor"];

impl Login<'_> {
    pub(super) async fn try_password(&mut self) -> Result<()> {
        let Some(password) = self.password().await else { return Ok(()) };
        let result = self.session.handle.authenticate_password(&self.settings.user, password.expose()).await?;
        self.used_password = true;
        self.note(result, Some("the password".into()));
        Ok(())
    }

    pub(super) async fn try_interactive(&mut self) -> Result<()> {
        let mut reply = self.session.handle.authenticate_keyboard_interactive_start(&self.settings.user, None).await?;
        let mut password_sent = false;
        for _ in 0..MAX_ROUNDS {
            let result = match reply {
                Reply::Success => AuthResult::Success,
                Reply::Failure { remaining_methods, partial_success } => {
                    AuthResult::Failure { remaining_methods, partial_success }
                }
                Reply::InfoRequest { instructions, prompts, .. } => {
                    let mut answers = Vec::new();
                    for prompt in prompts {
                        let Some(answer) = self.answer(&instructions, &prompt, &mut password_sent).await else {
                            return Ok(());
                        };
                        answers.push(answer.expose().to_owned());
                    }
                    reply = self.session.handle.authenticate_keyboard_interactive_respond(answers).await?;
                    continue;
                }
            };
            self.note(result, Some("the keyboard-interactive answers".into()));
            break;
        }
        Ok(())
    }

    /// The password answers one prompt at most, so it can never become the "new password" of an expired account.
    async fn answer(&mut self, instructions: &str, prompt: &Prompt, password_sent: &mut bool) -> Option<Secret> {
        let question = printable(format!("{instructions}\n{}", prompt.prompt).as_bytes());
        let lower_case = prompt.prompt.to_lowercase();
        let is_password = !prompt.echo && !SECOND_FACTOR.iter().any(|word| lower_case.contains(word));
        let answer = if is_password && !*password_sent {
            *password_sent = true;
            self.used_password = true;
            self.password().await
        } else {
            self.ask(&question).await
        };
        if answer.is_none() {
            let question = self.endpoint.mask_passwords(&question);
            self.obstacles.push(format!("there is no answer to the host's question {question:?}"));
        }
        answer
    }

    async fn password(&self) -> Option<Secret> {
        match &self.endpoint.password {
            None if self.may_ask_password => self.ask("Password:").await,
            given => given.clone(),
        }
    }

    async fn ask(&self, question: &str) -> Option<Secret> {
        self.terminal?.ask(format!("({}) {question} ", self.settings.place())).await
    }
}
