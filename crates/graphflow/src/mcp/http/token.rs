//! The secret that every request must carry. It never comes from the command line, which other users can see.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

use hyper::HeaderMap;
use hyper::header::AUTHORIZATION;
use subtle::ConstantTimeEq;

const VARIABLE: &str = "GRAPHFLOW_HTTP_TOKEN";
const MIN_LENGTH: usize = 16;

pub(crate) struct Token(String);

#[derive(Debug, thiserror::Error)]
pub(crate) enum TokenError {
    #[error("--http needs a token\nhint: export {VARIABLE}=$(openssl rand -hex 32), or pass --token-file")]
    Missing,
    #[error("cannot read {}: {source}\nhint: --token-file takes a file that holds only the token", path.display())]
    Unreadable { path: PathBuf, source: io::Error },
    #[error(
        "a token is {MIN_LENGTH} or more ASCII characters, with no space\nhint: `openssl rand -hex 32` prints a good one"
    )]
    Unfit,
}

impl Token {
    /// From `file`, or else from the environment. The variable is removed, so that no command inherits it.
    ///
    /// # Safety
    ///
    /// No other thread may have started.
    pub(crate) unsafe fn take(file: Option<&Path>) -> Result<Token, TokenError> {
        let inherited = env::var_os(VARIABLE).filter(|text| !text.is_empty());
        // SAFETY: the caller vouches that nothing else reads the environment.
        unsafe { env::remove_var(VARIABLE) };
        match file {
            Some(path) => Token::parse(
                &fs::read_to_string(path).map_err(|source| TokenError::Unreadable { path: path.to_owned(), source })?,
            ),
            None => Token::parse(&inherited.ok_or(TokenError::Missing)?.to_string_lossy()),
        }
    }

    fn parse(text: &str) -> Result<Token, TokenError> {
        let text = text.trim_start_matches('\u{feff}').trim();
        let is_fit = text.len() >= MIN_LENGTH && text.bytes().all(|byte| byte.is_ascii_graphic());
        is_fit.then(|| Token(text.to_owned())).ok_or(TokenError::Unfit)
    }

    /// The time that this takes does not tell how much of a guess was right.
    pub(super) fn is_in(&self, headers: &HeaderMap) -> bool {
        let credentials = headers.get(AUTHORIZATION).and_then(|value| value.to_str().ok()?.split_once(' '));
        credentials.is_some_and(|(scheme, given)| {
            scheme.eq_ignore_ascii_case("bearer") && given.trim_start().as_bytes().ct_eq(self.0.as_bytes()).into()
        })
    }
}
