//! Chinese words: where they end, what they mean and how they are spelled in pinyin.
//!
//! Our glossary of programming terms is laid over a general dictionary. Both are searched where they lie in the binary,
//! so nothing is loaded at start-up.

use super::tables::{entry, lines_with};

const GLOSSARY: &str = include_str!("../../lexicon/glossary.txt");
const BY_CHINESE: &str = include_str!("../../lexicon/chinese.tsv");
const BY_ENGLISH: &str = include_str!("../../lexicon/english.tsv");
const BY_PINYIN: &str = include_str!("../../lexicon/pinyin.tsv");

const MAX_WORD_LETTERS: usize = 5;
/// Words of a question that say nothing of its subject.
const FILLERS: &str = "的 地 得 了 着 过 是 在 把 将 被 给 对 向 从 到 为 以 和 与 或 及 并 而 就 都 也 还 又 再 已 会 要 能 可 让 \
    使 用 按 时 后 前 中 里 内 上 下 个 一 这 那 其 该 某 些 每 各 吗 呢 不 没 有 成 出 来 去 做 之 所 等 于 当 太 很 一个 一组 一次 \
    这个 那个 某个 每个 两个 哪里 哪个 哪些 哪儿 什么 怎么 怎样 如何 是否 为什么 时候 之后 之前 之间 以后 以及 或者 并且 然后 如果 \
    通过 根据 按照 使用 用于 用来 进行 可以 需要 应该 已经 没有 不再 对应 相应 给定 指定 一些 它们 我们 地方 负责";

/// A run of ideographs cut into words, without the fillers. Of the ways to cut it, the one with the fewest and best
/// known words wins.
pub(super) fn words(run: &str) -> Vec<&str> {
    let bounds: Vec<usize> = run.char_indices().map(|(at, _)| at).chain([run.len()]).collect();
    // For each bound: the cost of the best cut up to it, and where the last word of that cut starts.
    let mut best = vec![(0, 0)];
    for end in 1..bounds.len() {
        let starts = end.saturating_sub(MAX_WORD_LETTERS)..end;
        let cuts = starts.filter_map(|start| Some((best[start].0 + cost(&run[bounds[start]..bounds[end]])?, start)));
        best.push(cuts.min().expect("one character is always a word"));
    }
    let ends = std::iter::successors(Some(bounds.len() - 1), |&end| Some(best[end].1)).take_while(|&end| end > 0);
    let mut words: Vec<&str> = ends.map(|end| &run[bounds[best[end].1]..bounds[end]]).collect();
    words.retain(|word| !is_filler(word));
    words.reverse();
    words
}

/// Two words of the glossary cost less than the dictionary's one word for both.
fn cost(word: &str) -> Option<usize> {
    let letters = word.chars().count();
    if is_filler(word) || glossary_lines(word).next().is_some() {
        Some(if letters == 1 { 11 } else { 10 })
    } else if letters == 1 {
        Some(20)
    } else {
        entry(BY_CHINESE, word).map(|_| 3 + 6 * letters)
    }
}

fn is_filler(word: &str) -> bool {
    FILLERS.split_ascii_whitespace().any(|filler| filler == word)
}

/// What code calls it, the likeliest first; empty unless it is a programming term.
pub(super) fn as_programming_term(word: &str) -> Vec<&'static str> {
    glossary_lines(word).flat_map(|(_, english)| english.split(' ')).collect()
}

pub(super) fn meanings(word: &str) -> Vec<&'static str> {
    entry(BY_CHINESE, word).into_iter().flatten().skip(1).collect()
}

/// Its syllables, joined by `-`.
pub(super) fn pinyin(word: &str) -> Option<&'static str> {
    entry(BY_CHINESE, word)?.next()
}

/// The Chinese words for an English one: the programming terms if there are any.
pub(super) fn from_english(word: &str) -> Vec<&'static str> {
    let terms: Vec<_> = glossary_lines(word).flat_map(|(chinese, _)| chinese.split(' ')).collect();
    if terms.is_empty() { entry(BY_ENGLISH, word).into_iter().flatten().collect() } else { terms }
}

/// The words that are spelled so in pinyin, unless that is an English word as well.
pub(super) fn from_pinyin(spelling: &str) -> Vec<&'static str> {
    let is_english = || entry(BY_ENGLISH, spelling).is_some() || glossary_lines(spelling).next().is_some();
    entry(BY_PINYIN, spelling).filter(|_| !is_english()).into_iter().flatten().collect()
}

/// The two sides of each line that has the word on either.
fn glossary_lines(word: &str) -> impl Iterator<Item = (&'static str, &'static str)> {
    lines_with(GLOSSARY, word).filter_map(|line| line.split_once(" = "))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cuts_a_question_into_the_words_that_matter() {
        assert_eq!(words("在哪里取消用户的订单"), ["取消", "用户", "订单"]);
        assert_eq!(words("数据库连接"), ["数据库", "连接"]);
    }

    #[test]
    fn every_line_of_each_table_can_be_found() {
        for table in [BY_CHINESE, BY_ENGLISH, BY_PINYIN] {
            let mut keys = table.lines().map(|line| line.split_once('\t').unwrap().0);
            assert_eq!(keys.find(|key| entry(table, key).is_none()), None);
        }
        assert_eq!(GLOSSARY.lines().find(|line| line.matches(" = ").count() != 1), None);
    }
}
