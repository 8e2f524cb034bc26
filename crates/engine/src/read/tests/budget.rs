//! What is cut when there is too much, and how the rest is reached.

use expect_test::expect;

use super::*;

fn popular() -> Project {
    let calls = repeated(90, |n| format!("def caller_{n}():\n    pay({n})\n"));
    Project::new(&[
        ("pay.py", "def pay(amount):\n    return amount\n"),
        ("shop.py", &format!("from pay import pay\n{calls}")),
    ])
}

#[test]
fn context_goes_before_the_symbol_does() {
    expect![[r#"
        ### pay.py#pay function 1-2
        1: def pay(amount):
        2:     return amount
        Uses: 90 resolved and 1 import, 0 possible
        … 0 of 90 resolved shown; read again with a larger budget for more
    "#]]
    .assert_eq(&popular().text(Request { budget: Some(25), ..targets(&["pay.py#pay"]) }));
}

#[test]
fn following_the_offsets_gives_every_use_once() {
    let project = popular();
    let (mut offset, mut pages) = (Some(0), String::new());
    while let Some(from) = offset {
        let page = project.text(Request { offset: from, budget: Some(150), ..targets(&["pay.py#pay"]) });
        offset = page.split_once("offset=").map(|(_, rest)| rest.split(' ').next().unwrap().parse().unwrap());
        pages += &page;
    }
    assert!((0..90).all(|n| pages.matches(&format!(" caller_{n}: pay({n})\n")).count() == 1), "{pages}");
    assert!(pages.ends_with("Imports: shop.py:1\n"), "{pages}");
}

#[test]
fn text_states_its_cap_and_json_has_none() {
    let project = popular();
    let text = project.text(targets(&["pay.py#pay"]));
    assert!(text.ends_with("… 30 of 90 resolved shown; read again with offset=30 for more\n"), "{text}");
    assert_eq!(project.json(targets(&["pay.py#pay"]))["symbols"][0]["references"].as_array().unwrap().len(), 91);
}

#[test]
fn a_large_target_does_not_crowd_out_a_small_one() {
    let project =
        Project::new(&[("long.txt", &repeated(500, |n| format!("line number {n}\n"))), ("short.txt", "all\nof it\n")]);
    expect![[r#"
        ### long.txt 500 lines
        1: line number 0
        2: line number 1
        3: line number 2
        … over budget; read long.txt:4-500 for the rest

        ### short.txt 2 lines
        1: all
        2: of it
    "#]]
    .assert_eq(&project.text(Request { budget: Some(40), ..targets(&["long.txt", "short.txt"]) }));
}

#[test]
fn one_huge_line_gives_its_start() {
    let text = Project::new(&[("bundle.txt", &"价".repeat(700_000))]).text(targets(&["bundle.txt"]));
    assert!(text.contains("1: 价价价") && text.contains("line 1 has 2100000 bytes") && text.len() < 4000, "{text}");
}

#[test]
fn a_long_class_is_folded_and_a_long_function_is_not() {
    let body = "        step()\n".repeat(200);
    let project = Project::new(&[("job.py", &format!("class Job:\n    def run(self):\n{body}"))]);
    project.check(
        &["job.py#Job"],
        expect![[r#"
        ### job.py#Job class 1-202
        Skeleton; read FILE#name or FILE:lines for bodies
        1 class Job:
        2   def run(self):
        Uses: 0 resolved, 0 possible, 0 mentions in 1 file; other projects and computed names are not seen
    "#]],
    );
    assert_eq!(project.text(targets(&["Job.run"])).matches("step()").count(), 200);
}

#[test]
fn a_common_name_is_a_list_to_choose_from() {
    let project = Project::new(&[]);
    for name in ["a_test", "b", "c", "d"] {
        project.write(&format!("{name}.py"), "class Job:\n    def run(self): pass\n");
    }
    project.check(
        &["run"],
        expect![[r#"
        ### run has 4 definitions; read one for its source and uses
        b.py#Job.run def run(self):
        c.py#Job.run def run(self):
        d.py#Job.run def run(self):
        a_test.py#Job.run def run(self):
    "#]],
    );
}
