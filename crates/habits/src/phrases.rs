//! Brings a prompt, a trigger or an instruction to a form in which two that mean the same are equal.
//!
//! That form is words in lower case with one space between them, each CJK character being a word. Order is kept, and
//! so is punctuation inside a word, since it may tell one argument from another.

#[rustfmt::skip]
const POLITE_OPENINGS: &[&str] = &[
    "please", "pls", "plz", "kindly", "can you", "could you", "would you", "will you", "thanks", "thank you",
    "请 你", "请 您", "请", "麻 烦 你", "麻 烦 您", "麻 烦", "帮 我", "帮 忙", "劳 驾",
];
#[rustfmt::skip]
const POLITE_ENDINGS: &[&str] = &[
    "please", "pls", "plz", "thanks", "thank you", "thx", "for me", "谢 谢 你", "谢 谢", "多 谢", "一 下", "吧",
];
const FILLERS: &[&str] = &["the", "an", "my", "our", "just", "now", "please", "kindly", "一 下", "的"];
/// A prompt with one of these is not asking for what it names.
#[rustfmt::skip]
const RESERVATIONS: &[&str] = &[
    "no", "not", "never", "dont", "cannot", "without", "stop", "skip", "avoid", "cancel", "why", "what", "how",
    "不", "别", "勿", "没", "停", "禁 止", "无 需", "取 消", "什 么", "怎 么", "如 何", "为 何",
];
const STARTS: [&str; 4] = ["start", "launch", "serve", "启 动"];

fn is_cjk(letter: char) -> bool {
    matches!(letter, '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}' | '\u{ac00}'..='\u{d7af}')
}

/// ASCII for its full-width and typographic forms.
fn narrowed(letter: char) -> char {
    match letter {
        '，' | '。' | '、' | '！' | '？' | '；' | '：' | '…' | '～' | '「' | '」' | '—' => ' ',
        '‘' | '’' => '\'',
        '“' | '”' => '"',
        '！'..='～' => char::from_u32(letter as u32 - 0xfee0).unwrap_or(letter),
        _ => letter,
    }
}

pub(crate) fn words(text: &str) -> String {
    let mut spaced = String::with_capacity(2 * text.len());
    let mut letters = text.chars().map(narrowed).peekable();
    while let Some(letter) = letters.next() {
        let is_between_letters = || spaced.ends_with(char::is_alphabetic);
        match letter {
            ',' | '-' if is_between_letters() && letters.peek().is_some_and(|next| next.is_alphabetic()) => {
                spaced.push(' ')
            }
            _ if is_cjk(letter) => spaced.extend([' ', letter, ' ']),
            _ => spaced.push(letter),
        }
    }
    let mut joined = String::with_capacity(spaced.len());
    let mut follows_cjk = false;
    for word in spaced.split_whitespace() {
        // A dot or two alone name a folder.
        let bare = if matches!(word, "." | "..") && !follows_cjk { word } else { without_punctuation(word) };
        follows_cjk = word.ends_with(is_cjk);
        if !bare.is_empty() && !joined.is_empty() {
            joined.push(' ');
        }
        // `-f` and `-F` are different flags.
        if bare.starts_with('-') { joined += bare } else { joined.extend(bare.chars().flat_map(char::to_lowercase)) }
    }
    joined
}

fn without_punctuation(word: &str) -> &str {
    word.trim_start_matches(['"', '\'', '`', ',']).trim_end_matches(['"', '\'', '`', '.', ',', '!', '?', ';', ':'])
}

/// The words, without the politeness around them.
pub(crate) fn request(text: &str) -> String {
    let words = words(text);
    let mut rest = words.as_str();
    loop {
        let is_edge = |beside: Option<char>| beside.is_none_or(|letter| letter == ' ');
        let opened = POLITE_OPENINGS.iter().filter_map(|opening| rest.strip_prefix(opening));
        let ended = POLITE_ENDINGS.iter().filter_map(|ending| rest.strip_suffix(ending));
        let mut shorter = opened
            .filter(|rest| is_edge(rest.chars().next()))
            .chain(ended.filter(|rest| is_edge(rest.chars().next_back())));
        match shorter.next() {
            Some(shorter) => rest = shorter.trim(),
            None => return rest.to_owned(),
        }
    }
}

/// The request, without words that carry nothing.
pub(crate) fn gist(text: &str) -> String {
    let padded = format!(" {} ", request(text));
    FILLERS.iter().fold(padded, |text, filler| text.replace(&format!(" {filler} "), " ")).trim().to_owned()
}

/// Whether `phrase` stands in `words` as whole words.
pub(crate) fn contains(words: &str, phrase: &str) -> bool {
    let is_whole = |(start, _): (usize, &str)| {
        let (before, after) = (&words[..start], &words[start + phrase.len()..]);
        (before.is_empty() || before.ends_with(' ')) && (after.is_empty() || after.starts_with(' '))
    };
    !phrase.is_empty() && words.contains(phrase) && words.match_indices(phrase).any(is_whole)
}

pub(crate) fn has_reservation(words: &str) -> bool {
    words.contains("n't") || RESERVATIONS.iter().any(|reservation| contains(words, reservation))
}

/// As "start the app" does, and "start the tests" does not.
pub(crate) fn asks_to_start(trigger: &str) -> bool {
    let request = request(trigger);
    let is_finite = ["test", "build", "测 试", "构 建"].iter().any(|word| request.contains(word));
    !is_finite && STARTS.iter().any(|start| request.starts_with(start) && contains(&request, start))
}
