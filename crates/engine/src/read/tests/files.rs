//! Files, lines, folders and searches.

use expect_test::expect;

use super::*;

#[test]
fn a_small_file_is_whole_unless_a_skeleton_is_asked_for() {
    let source =
        "class Cart:\n    RATE = (1, 2)\n\n    @property\n    def total(\n        self,\n    ):\n        self.n = 1\n";
    let project = Project::new(&[("cart.py", source)]);
    project.check(
        &["cart.py"],
        expect![[r#"
        ### cart.py 8 lines
        1: class Cart:
        2:     RATE = (1, 2)
        3:
        4:     @property
        5:     def total(
        6:         self,
        7:     ):
        8:         self.n = 1
    "#]],
    );
    expect![[r#"
        ### cart.py 8 lines
        Skeleton; read FILE#name or FILE:lines for bodies
        1 class Cart:
        2   RATE = (1, 2)
        5   @property def total(self):
    "#]]
    .assert_eq(&project.text(Request { skeleton: true, ..targets(&["cart.py"]) }));
}

#[test]
fn a_long_file_gives_up_detail_until_a_budget_pays_for_it() {
    let method = |n| format!("    @cached\n    def step_{n}(self, first_argument, second_argument):\n        pass\n");
    let project = Project::new(&[("steps.py", &format!("class Steps:\n{}", repeated(100, method)))]);
    let outline = project.text(targets(&["steps.py"]));
    assert!(outline.contains("Names only") && outline.contains("@cached step_99\n"), "{outline}");
    let richer = project.text(Request { skeleton: true, budget: Some(4000), ..targets(&["steps.py"]) });
    assert!(richer.contains("300   @cached def step_99(self, first_argument, second_argument):\n"), "{richer}");
}

#[test]
fn a_skeleton_notes_code_outside_any_symbol() {
    let script = format!("def main():\n    pass\n{}", "print(1)\n".repeat(300));
    Project::new(&[("run.py", &script)]).check(
        &["run.py"],
        expect![[r#"
        ### run.py 302 lines
        Skeleton; read FILE#name or FILE:lines for bodies
        1 def main():
        3-302 (other lines)
    "#]],
    );
}

#[test]
fn line_ranges_are_clamped_or_refused() {
    let project = Project::new(&[("docs/notes.txt", "one\ntwo\nthree")]);
    project.check(
        &["docs/notes.txt:2-9", "notes.txt:L3", "docs/notes.txt:4-5", "docs/notes.txt:3-2"],
        expect![[r#"
        ### docs/notes.txt:2-3 of 3
        2: two
        3: three

        ### docs/notes.txt:3-3 of 3
        3: three

        MISS no lines 4-5 in docs/notes.txt, which has 3

        MISS no lines 3-2 in docs/notes.txt, which has 3
    "#]],
    );
}

#[test]
fn line_ends_and_a_byte_order_mark_change_nothing() {
    let clean = "# 价格 🙂\ndef net(gross):\n    return gross\nnet(1)\n";
    let saved = format!("\u{feff}{}", clean.trim_end().replace('\n', "\r\n"));
    for request in [targets(&["a.py", "a.py#net"]), Request { skeleton: true, ..targets(&["a.py"]) }] {
        let [clean, saved] = [clean, &saved].map(|text| Project::new(&[("a.py", text)]).text(request.clone()));
        assert_eq!(clean, saved);
    }
}

#[test]
fn a_file_with_no_text_says_why() {
    let project = Project::new(&[("empty.py", ""), ("logo.png", "\0PNG"), ("notes.txt", "net")]);
    project.check(
        &["empty.py", "logo.png", "notes.txt#net"],
        expect![[r#"
        ### empty.py 0 lines

        MISS no text in logo.png: it is binary or UTF-16, of 4 bytes

        MISS notes.txt is plain text and has no symbols; read it by lines; nearest:
          notes.txt:1
    "#]],
    );
}

#[test]
fn a_missing_file_names_the_nearest() {
    let project = Project::new(&[("shop/cart.py", ""), ("shop/util.py", ""), ("web/util.py", "")]);
    project.check(
        &["shop/carts.py", "src/cart.py#total", "util.py", "*.go"],
        expect![[r#"
        MISS no file shop/carts.py; nearest:
          shop/cart.py

        MISS no file src/cart.py; nearest:
          shop/cart.py

        MISS 2 files end with util.py; nearest:
          shop/util.py
          web/util.py

        MISS no file matches *.go (ignored files are left out)
    "#]],
    );
}

#[cfg(unix)]
#[test]
fn an_ignored_file_can_be_read_but_not_one_outside() {
    let (project, other) =
        (Project::new(&[(".gitignore", "gen\n"), ("gen/a.txt", "made")]), Project::new(&[("key", "x")]));
    std::os::unix::fs::symlink(other.folder.path(), project.folder.path().join("link")).unwrap();
    project.check(
        &["gen/a.txt", "link/key", "../key"],
        expect![[r#"
        ### gen/a.txt 1 line (ignored or a dependency)
        1: made

        MISS link/key is outside the project, and is not a dependency's source

        MISS ../key is outside the project, and is not a dependency's source
    "#]],
    );
}

#[test]
fn a_folder_or_a_glob_is_a_tree_with_main_symbols() {
    let project = Project::new(&[
        ("app/[id]/page.ts", "const n = 1;\nfunction helper() {}\nexport function Page() {}\n"),
        ("app/logo.svg", "<svg/>"),
        ("setup.py", "NAME = 1\n"),
    ]);
    project.check(
        &["."],
        expect![[r#"
        ### . 3 files
        ./
         setup.py 1L NAME
        app/
         logo.svg
        app/[id]/
         page.ts 3L Page helper n
    "#]],
    );
    project.check(
        &["*.ts", "app/[id]/page.ts:1-1"],
        expect![[r#"
        ### *.ts 1 file
        app/[id]/
         page.ts 3L Page helper n

        ### app/[id]/page.ts:1-1 of 3
        1: const n = 1;
    "#]],
    );
}

#[test]
fn a_large_folder_leaves_its_subfolders_closed() {
    let project = Project::new(&[("src/main.go", "package main\n")]);
    (0..100).for_each(|n| project.write(&format!("src/data/{n}.txt"), ""));
    project.check(
        &["src/"],
        expect![[r#"
        ### src/ 101 files
        src/
         data/ 100 files
         main.go 1L
    "#]],
    );
}

#[test]
fn a_query_is_a_name_a_text_or_a_pattern() {
    let project = Project::new(&[
        ("README.md", "Retry later. 结算服务\n"),
        ("a_test.py", "wait = 'retry later'\n"),
        ("pay.py", "def pay():\n    log('retry later')\n"),
    ]);
    let search = |query: &str| project.text(Request { query: Some(query.to_owned()), ..Request::default() });
    assert_eq!(search("pay"), project.text(targets(&["pay"])));
    let queries = ["\"retry later\"", "\"Retry\"", r"/later'\)$/", "结算", "never said", "/(/"];
    expect![[r####"
        ### "retry later" is on 2 lines in 2 files
        pay.py
         2 pay: log('retry later')
        a_test.py
         1 wait: wait = 'retry later'
        ### "Retry" is on 1 line in 1 file
        README.md
         1: Retry later. 结算服务
        ### /later'\)$/ is on 1 line in 1 file
        pay.py
         2 pay: log('retry later')
        ### 结算 is on 1 line in 1 file
        README.md
         1: Retry later. 结算服务
        MISS no line or symbol matches never said
        ERR regex parse error:
            (
            ^
        error: unclosed group
    "####]]
    .assert_eq(&queries.map(search).concat());
}
