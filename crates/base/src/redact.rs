//! Takes secrets out of text before it is stored.
//!
//! The rules know a secret by its issuer's prefix, by where it stands, or by being the value of a variable whose name
//! says so. They lean towards leaving text alone, since logs quote source code. A secret of no known shape gets through.

use std::borrow::Cow;
use std::ops::Range;

pub const MASK: &str = "[REDACTED]";

/// An issuer's prefix, and the least length of a token that has it.
const TOKEN_PREFIXES: &[(&str, usize)] = &[
    ("ghp_", 36),
    ("gho_", 36),
    ("ghu_", 36),
    ("ghs_", 36),
    ("ghr_", 36),
    ("github_pat_", 40),
    ("glpat-", 24),
    ("sk-", 32),
    ("sk_live_", 20),
    ("rk_live_", 20),
    ("sk_test_", 20),
    ("xoxb-", 20),
    ("xoxp-", 20),
    ("xapp-", 20),
    ("npm_", 40),
    ("pypi-AgE", 50),
    ("hf_", 37),
    ("AIza", 39),
    ("ya29.", 40),
    ("AKIA", 20),
    ("ASIA", 20),
    ("eyJ", 60),
];

const SECRET_NAME_ENDINGS: &[&str] = &[
    "password",
    "passwd",
    "passphrase",
    "secret",
    "token",
    "apikey",
    "api_key",
    "access_key",
    "secret_key",
    "private_key",
];

/// Redacts a text line by line. It remembers being inside a private key.
#[derive(Clone, Debug, Default)]
pub struct Redactor {
    known_values: Vec<String>,
    in_private_key: bool,
}

/// Redacts a whole text, such as a command.
pub fn redact(text: &str) -> String {
    let mut redactor = Redactor::from_env();
    text.split('\n').map(|line| redactor.line(line)).collect::<Vec<_>>().join("\n")
}

impl Redactor {
    /// A redactor that also knows the secrets in this process's environment.
    pub fn from_env() -> Redactor {
        let variables = std::env::vars_os();
        Redactor::knowing(
            variables.filter_map(|(name, value)| Some((name.into_string().ok()?, value.into_string().ok()?))),
        )
    }

    fn knowing(variables: impl Iterator<Item = (String, String)>) -> Redactor {
        let secrets = variables.filter(|(name, value)| is_secret_name(name) && looks_generated(value));
        Redactor { known_values: secrets.map(|(_, value)| value).collect(), in_private_key: false }
    }

    pub fn line<'a>(&mut self, line: &'a str) -> Cow<'a, str> {
        let mut secrets: Vec<_> = self.private_key(line).into_iter().collect();
        secrets.extend(words(line).filter_map(|word| secret_at(line, word)));
        for value in &self.known_values {
            secrets.extend(line.match_indices(value).map(|(start, _)| start..start + value.len()));
        }
        if secrets.is_empty() { Cow::Borrowed(line) } else { Cow::Owned(mask(line, secrets)) }
    }

    fn private_key(&mut self, line: &str) -> Option<Range<usize>> {
        const HEADER_END: &str = "PRIVATE KEY-----";
        if let Some(header) = line.find(HEADER_END).filter(|&at| line[..at].contains("-----BEGIN")) {
            // JSON and dotenv files hold the whole key on one line.
            let body = header + HEADER_END.len();
            let end = line[body..].find("-----END");
            self.in_private_key = end.is_none();
            return end.map(|end| body..body + end);
        }
        let body = line.trim();
        self.in_private_key &= !body.contains("-----END") && (!body.contains(' ') || body.contains(": "));
        (self.in_private_key && !body.is_empty()).then_some(0..line.len())
    }
}

fn mask(line: &str, mut secrets: Vec<Range<usize>>) -> String {
    secrets.sort_by_key(|secret| secret.start);
    let (mut masked, mut done) = (String::new(), 0);
    for secret in secrets {
        if secret.start >= done {
            masked.push_str(&line[done..secret.start]);
            masked.push_str(MASK);
        }
        done = done.max(secret.end);
    }
    masked + &line[done..]
}

fn words(line: &str) -> impl Iterator<Item = Range<usize>> {
    let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || b"_-.".contains(byte);
    let mut end = 0;
    std::iter::from_fn(move || {
        let start = end + line.as_bytes()[end..].iter().position(is_word)?;
        end = start + line.as_bytes()[start..].iter().take_while(|byte| is_word(byte)).count();
        Some(start..end)
    })
}

/// The secret that a word is, or that it introduces.
fn secret_at(line: &str, span: Range<usize>) -> Option<Range<usize>> {
    let (word, rest) = (&line[span.clone()], &line[span.end..]);
    if is_issued_token(word) {
        return Some(span);
    }
    let value = if rest.starts_with("://") {
        url_password(rest)
    } else if word == "Bearer" || word == "Basic" {
        let is_encoded =
            |text: &str| text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+/=._~-".contains(&byte));
        value_after(rest, " ").filter(|value| looks_generated(&rest[value.clone()]) && is_encoded(&rest[value.clone()]))
    } else if word == "-u" || word == "--user" {
        login_password(rest)
    } else if is_secret_name(word) {
        assigned_value(word, rest)
    } else {
        None
    }?;
    (!rest[value.clone()].starts_with(['$', '{', '<', '%', '*', '[']))
        .then(|| span.end + value.start..span.end + value.end)
}

fn is_issued_token(word: &str) -> bool {
    word.len() >= 20
        && TOKEN_PREFIXES.iter().any(|&(prefix, length)| word.len() >= length && word.starts_with(prefix))
        && (word.bytes().any(|byte| byte.is_ascii_digit()) || !word.contains(['_', '-']))
}

fn is_secret_name(name: &str) -> bool {
    let same = |actual: &u8, wanted: u8| actual.to_ascii_lowercase() == wanted || (*actual, wanted) == (b'-', b'_');
    SECRET_NAME_ENDINGS.iter().any(|ending| {
        name.len() >= ending.len()
            && name.as_bytes().iter().rev().zip(ending.bytes().rev()).all(|(actual, wanted)| same(actual, wanted))
    })
}

fn looks_generated(value: &str) -> bool {
    let has = |class: fn(&u8) -> bool| value.as_bytes().iter().skip(1).any(class);
    let is_mixed = has(u8::is_ascii_digit) || (value.len() >= 16 && has(u8::is_ascii_uppercase));
    value.len() >= 8 && is_mixed && has(u8::is_ascii_alphabetic) && !value.contains([' ', '(', '['])
}

fn url_password(rest: &str) -> Option<Range<usize>> {
    let authority = rest[3..].split(['/', ' ', '"', '\'']).next()?;
    let credentials = &authority[..authority.rfind('@')?];
    Some(3 + credentials.find(':')? + 1..3 + credentials.len()).filter(|password| !password.is_empty())
}

/// As curl takes it, in `name:password`. Docker's `user:group` is told from that by its looks.
fn login_password(rest: &str) -> Option<Range<usize>> {
    let login = value_after(rest, " ").or_else(|| value_after(rest, "="))?;
    let password = login.start + rest[login.clone()].find(':')? + 1..login.end;
    Some(password)
        .filter(|password| looks_generated(&rest[password.clone()]) && !rest[password.clone()].starts_with('/'))
}

/// Flags and environment variables hold a secret whatever it looks like; elsewhere the value may well be code.
fn assigned_value(name: &str, rest: &str) -> Option<Range<usize>> {
    let is_flag = name.starts_with("--");
    if (is_flag || !name.bytes().any(|byte| byte.is_ascii_lowercase())) && !rest.starts_with("==") {
        let spaced = || value_after(rest, " ").filter(|value| is_flag && !rest[value.start..].starts_with('-'));
        if let Some(value) = value_after(rest, "=").or_else(spaced).filter(|value| !rest[value.clone()].contains('(')) {
            return Some(value);
        }
    }
    let separators = ["\": ", "': ", "\":", " = ", ": ", "="];
    let (value, is_code) = separators.iter().find_map(|separator| {
        let value = value_after(rest, separator)?;
        let is_bare = value.start == separator.len();
        Some((value.clone(), is_bare && (*separator == " = " || rest[value].contains(['.', '<']))))
    })?;
    (!is_code && looks_generated(&rest[value.clone()])).then_some(value)
}

/// The quoted or bare value that follows `separator` at the start of `rest`.
fn value_after(rest: &str, separator: &str) -> Option<Range<usize>> {
    let value = rest.strip_prefix(separator)?;
    let range = match value.chars().next()? {
        quote @ ('"' | '\'') => 1..1 + value[1..].find(quote)?,
        _ => 0..value.find([' ', '\t', '"', '\'', '&', ';', ',', ')']).unwrap_or(value.len()),
    };
    (!range.is_empty()).then(|| separator.len() + range.start..separator.len() + range.end)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Secrets stand between « and ».
    fn check(marked: &str) {
        let mut redactor = Redactor::knowing([("DEPLOY_TOKEN".into(), "k9-from-the-env".into())].into_iter());
        for line in marked.lines() {
            let parts = line.split(['«', '»']).enumerate();
            let expected: String = parts.map(|(index, part)| if index % 2 == 1 { MASK } else { part }).collect();
            assert_eq!(redactor.line(&line.replace(['«', '»'], "")), expected);
        }
    }

    #[test]
    fn masks_secrets() {
        check(&format!("pushed with «ghp_{}», 完成", "a1".repeat(18)));
        check(&format!("id «AKIA{}»", "Q7".repeat(8)));
        check("postgres://shop:«p@ss»@db:5432/shop");
        check("curl -H 'Authorization: Bearer «abc123def456»' https://example.com/?api_key=«a1b2c3d4e5»&page=2");
        check("DB_PASSWORD=«hunter» deploy --token «abc» --api-key=\"«two words»\"");
        check(r#"{"client_secret": "«s3cr3t-value»"}"#);
        check("curl -u ana:«s3cr3t-value» https://example.com && docker run -u 1000:1000 app");
        check("logging in as «k9-from-the-env»");
    }

    #[test]
    fn masks_the_body_of_a_private_key() {
        check("-----BEGIN RSA PRIVATE KEY-----\n«MIIEow»\n«IBAAKC»\n-----END RSA PRIVATE KEY-----\nafter");
        check(r"key: -----BEGIN PRIVATE KEY-----«\nMIIEow\n»-----END PRIVATE KEY-----");
    }

    #[test]
    fn leaves_code_and_prose_alone() {
        check("password = request.form[\"password\"]\ntoken = base64_value\nTOKEN = read_token()");
        check("SyntaxError: Unexpected token: identifier\nlet token: Base64<Text> = next();\nassert TOKEN==1");
        check(
            "API_TOKEN=$TOKEN run --token --verbose\nhttp://localhost:8080/a@b\nBasic usage\n<Header Basic None>.userName1",
        );
        check("sk-learn-is-a-library-with-a-very-long-name");
        check("header = '-----BEGIN PRIVATE KEY-----'\nassert key.startswith(header)");
    }
}
