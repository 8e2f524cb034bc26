//! What the lowering makes of C and C++, and what the repair must and must not cure.

use crate::Language;

#[track_caller]
fn check_errors(language: Language, sources: &[&str], expected: bool) {
    let is_wrong = |source: &&&str| language.parse(source.as_bytes()).errors().is_empty() == expected;
    assert_eq!(sources.iter().filter(is_wrong).collect::<Vec<_>>(), Vec::<&&str>::new());
}

#[test]
fn accepts_valid_c_that_the_grammar_flags() {
    let sources = [
        "LIB_API int area(int w);",
        "void f(va_list ap) { int *p = va_arg(ap, int *); }",
        "void f(void) { each_item(p, list) { use(p); } }",
        "#ifdef __cplusplus\nextern \"C\" {\n#endif\nint f(void);\n#ifdef __cplusplus\n}\n#endif\n",
        "int xs[] = { 1,\n#ifdef A\n2,\n#else\n3,\n#endif\n4 };",
    ];
    check_errors(Language::C, &sources, false);
}
