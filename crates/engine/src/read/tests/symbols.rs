//! Symbols, with what stands around them.

use expect_test::expect;

use super::*;

#[test]
fn a_symbol_comes_with_its_types_callees_and_uses() {
    let project = Project::new(&[
        ("README.md", "Call total to pay.\n"),
        ("cart.test.ts", "import { total } from './cart';\nit('sums', () => total([]));\n"),
        (
            "cart.ts",
            "import type { Item } from './item';\nconst round = (n: number) => n;\n\n/** In cents. */\n\
             export function total(items: Item[]) {\n  return round(items.length);\n}\n",
        ),
        ("item.ts", "/** A thing. */\nexport interface Item {\n  price: number;\n}\n"),
        (
            "pay.ts",
            "import { total as sum } from './cart';\nexport class Till {\n  pay() { return sum([]) + sum([]); }\n}\n",
        ),
    ]);
    project.check(
        &["cart.ts#total"],
        expect![[r#"
            ### cart.ts#total function 4-7
            4: /** In cents. */
            5: export function total(items: Item[]) {
            6:   return round(items.length);
            7: }
            Type item.ts#Item
            export interface Item {
              price: number;
            }
            Calls: cart.ts#round
            Uses: 3 resolved and 2 imports, 0 possible, 1 mention; offset=3 lists the rest
            pay.ts
             3 Till.pay: pay() { return sum([]) + sum([]); }
            cart.test.ts
             2 sums: it('sums', () => total([]));
        "#]],
    );
}

#[test]
fn a_zero_is_never_bare() {
    let project = Project::new(&[
        ("card.py", "class Card:\n    def pay(self): pass\n    def void(self): pass\n"),
        ("run.py", "def run(thing):\n    getattr(thing, 'pay')()\n"),
        ("till.vue", "<button @click=\"pay\"/>\n"),
    ]);
    project.write("clip.ts", b"\0\xff\0");
    project.check(
        &["Card.pay", "Card.void"],
        expect![[r####"
        ### card.py#Card.pay method 2
        2:     def pay(self): pass
        Uses: 0 resolved, 1 possible, 1 mention
        Possible (same name, target unknown):
        run.py
         2 run: getattr(thing, 'pay')()
        Mentions (comments, strings, other text):
        till.vue
         1: <button @click="pay"/>

        ### card.py#Card.void method 3
        3:     def void(self): pass
        Uses: 0 resolved, 0 possible, 0 mentions in 4 files; other projects and computed names are not seen

        Skipped 1 file, too large, binary, UTF-16 or unreadable: clip.ts
    "####]],
    );
}

#[test]
fn overrides_and_implementations_are_listed() {
    let source = "class Shape:\n    def area(self): pass\nclass Box(Shape):\n    def area(self): pass\n";
    Project::new(&[("shape.py", source)]).check(
        &["shape.py#area"],
        expect![[r#"
            ### shape.py#Shape.area method 2
            2:     def area(self): pass
            Overridden by: shape.py#Box.area
            Uses: 0 resolved, 0 possible, 0 mentions in 1 file; other projects and computed names are not seen

            ### shape.py#Box.area method 4
            4:     def area(self): pass
            Overrides: shape.py#Shape.area
            Uses: 0 resolved, 0 possible, 0 mentions in 1 file; other projects and computed names are not seen
        "#]],
    );
}

#[test]
fn a_type_has_its_members_from_every_file() {
    let project = Project::new(&[
        ("go.mod", "module shop\n"),
        ("cart.go", "package shop\n\ntype Cart struct{ n int }\n\nfunc (c *Cart) Add() { c.n++ }\n"),
        ("total.go", "package shop\n\nfunc (c Cart) Total() int { return c.n }\n"),
    ]);
    project.check(
        &["Cart"],
        expect![[r#"
            ### cart.go#Cart struct 3
            3: type Cart struct{ n int }
            2 members outside it:
            cart.go
             5 func (c *Cart) Add()
            total.go
             3 func (c Cart) Total() int
            Uses: 2 resolved, 0 possible
            cart.go
             5 Cart.Add: func (c *Cart) Add() { c.n++ }
            total.go
             3 Cart.Total: func (c Cart) Total() int { return c.n }
        "#]],
    );
}

#[test]
fn every_printed_target_selects_its_symbol_alone() {
    let project = Project::new(&[
        ("a.cs", "namespace Shop;\nclass Cart {\n  Cart() {}\n  void Add(int n) {}\n  void Add(string s) {}\n}\n"),
        (
            "b.ts",
            "function n() {}\nclass A {\n  get n() { return 1; }\n  set n(v) {}\n  #m() {}\n}\nit('a.b @2', () => {});\n",
        ),
        ("c.rs", "struct A;\nimpl A { fn new() {} }\nimpl B for A {\n  fn new() {}\n}\nmod m {\n  fn new() {}\n}\n"),
        ("d.cc", "namespace a { struct B {\n  ~B();\n  bool operator<(B);\n}; }\na::B::~B() {}\n"),
    ]);
    let listed = project.json(targets(&["a.cs", "b.ts", "c.rs", "d.cc"]));
    let symbols = listed["symbols"].as_array().unwrap();
    assert!(symbols.len() >= 20);
    for symbol in symbols {
        let found = project.json(targets(&[symbol["target"].as_str().unwrap()]));
        let codes: Vec<_> = found["symbols"].as_array().unwrap().iter().map(|found| &found["code"]).collect();
        assert_eq!(codes, [&symbol["code"]], "{}", symbol["target"]);
    }
}

#[test]
fn a_name_may_be_spelled_with_its_module() {
    let project = Project::new(&[("shop/tax.py", "def net(): pass\n"), ("web/form.py", "def net(): pass\n")]);
    for spelling in ["tax.net", "shop.tax.net", "shop::tax::net", "tax.py#net", "shop#net", "shop/tax.py::net"] {
        assert_eq!(project.text(targets(&[spelling])), project.text(targets(&["shop/tax.py#net"])), "{spelling}");
    }
}

#[test]
fn a_miss_names_the_nearest_targets() {
    let project = Project::new(&[
        ("cart.py", "class Cart:\n    def total(self): pass\n    def clear(self): pass\n"),
        ("tax.py", "from cart import Cart\ndef net_price(): pass\nclass Taxed(Cart): pass\n"),
    ]);
    project.check(
        &["cart.py#Cart.totl", "cart.py#total@9", "cart.py#net_price", "netPrice", "Taxed.clear", "cart.py#zebra"],
        expect![[r#"
            MISS no symbol `Cart.totl` in cart.py; nearest:
              cart.py#Cart.total

            MISS no symbol `total@9` in cart.py; nearest:
              cart.py#Cart.total

            MISS no symbol `net_price` in cart.py; nearest:
              tax.py#net_price

            MISS no symbol `netPrice` in the project; nearest:
              tax.py#net_price

            MISS no symbol `Taxed.clear` in the project; nearest:
              cart.py#Cart.clear

            MISS no symbol `zebra` in cart.py; nearest:
              cart.py#Cart
        "#]],
    );
}

#[test]
fn code_that_did_not_parse_is_stated() {
    let project = Project::new(&[("a.go", "package a\n\nfunc Pay() {\n\tx := ) 1\n}\n")]);
    assert!(project.text(targets(&["Pay"])).contains("Partly parsed; symbols and uses may be missing at lines 4"));
}

#[test]
fn a_dependency_is_read_through_the_import_that_names_it() {
    let project = Project::new(&[
        (".gitignore", "node_modules\n"),
        ("app.ts", "import { pad } from 'padding';\npad('a');\n"),
        ("node_modules/padding/package.json", r#"{"name": "padding", "types": "index.d.ts"}"#),
        ("node_modules/padding/index.d.ts", "export declare function pad(text: string): string;\n"),
    ]);
    let text = project.text(targets(&["app.ts#pad"]));
    assert!(
        text.starts_with("### node_modules/padding/index.d.ts#pad function 1 (ignored or a dependency)\n"),
        "{text}"
    );
}

#[cfg(unix)]
#[test]
fn a_link_is_read_as_what_it_leads_to() {
    let project = Project::new(&[("lib/tax.py", "def net(): pass\n"), ("app.py", "from lib.tax import net\nnet()\n")]);
    for (link, real) in [("alias.py", "lib/tax.py"), ("alias", "lib")] {
        std::os::unix::fs::symlink(real, project.folder.path().join(link)).unwrap();
    }
    for target in ["alias.py#net", "alias/tax.py#net", "alias#net"] {
        assert_eq!(project.text(targets(&[target])), project.text(targets(&["lib/tax.py#net"])), "{target}");
    }
}

#[test]
fn what_is_called_without_its_name_is_not_passed_off_as_unused() {
    let project = Project::new(&[
        ("a.py", "class Cart:\n    def __add__(self, other): ...\ndef setup(): ...\n"),
        (
            "b.cc",
            "template <class... Us> struct Pair { operator std::tuple<Us...>(); };\nbool operator==(A a, A b) {}\n",
        ),
    ]);
    let has_caveat = |target| project.text(targets(&[target])).contains("may call it without its name");
    let all = ["Cart.__add__", "b.cc#operator==", "b.cc#Pair.operator std::tuple<Us...>", "setup"];
    assert_eq!(all.map(has_caveat), [true, true, true, false]);
}

#[test]
fn uses_that_the_index_lacks_are_found_or_admitted() {
    let project = Project::new(&[
        (".gitignore", "gen\n"),
        ("gen/tax.py", "def net(): pass\nnet()\n"),
        ("cart.rs", "struct Cart;\nimpl serde::Serialize for Cart {\n    fn serialize(&self) {}\n}\n"),
    ]);
    project.check(
        &["gen/tax.py#net", "Cart.serialize", "gen"],
        expect![[r#"
            ### gen/tax.py#net function 1 (ignored or a dependency)
            1: def net(): pass
            Uses: 1 resolved, 0 possible
            Other ignored files and dependencies were not searched
            gen/tax.py
             2: net()

            ### cart.rs#Cart.serialize method 3
            3:     fn serialize(&self) {}
            In `impl serde::Serialize for Cart`; calls from outside the project are not seen
            Uses: 0 resolved, 0 possible, 0 mentions in 2 files; other projects and computed names are not seen

            MISS the folder gen is empty or ignored; an ignored file is read by its full path
        "#]],
    );
}

#[test]
fn a_miss_sees_through_aliases_modules_and_spelling() {
    let mut files: Vec<_> = (0..50).map(|number| (format!("normalise{number}.py"), "")).collect();
    files.push(("shop/tax.py".to_owned(), "def normalize_rate(): pass\n"));
    files.push(("pay.ts".to_owned(), "function pay() {}\nexport { pay as charge };\nclass Till {}\n"));
    files.push(("app.ts".to_owned(), "import { charge as bill } from './pay';\n"));
    let project = Project::new(&files.iter().map(|(path, text)| (path.as_str(), *text)).collect::<Vec<_>>());
    project.check(
        &["pay.ts#charge", "app.ts#bill", "shop.tax", "normalise_rate"],
        expect![[r#"
        MISS no symbol `charge` in pay.ts; nearest:
          pay.ts#pay

        MISS no symbol `bill` in app.ts; nearest:
          pay.ts#pay

        MISS no symbol `shop.tax` in the project; nearest:
          shop/tax.py

        MISS no symbol `normalise_rate` in the project; nearest:
          shop/tax.py#normalize_rate
    "#]],
    );
    for (loose, exact) in [("pay.ts#pay()", "pay.ts#pay"), ("pay.ts#L2", "pay.ts:2")] {
        assert_eq!(project.text(targets(&[loose])), project.text(targets(&[exact])));
    }
}

#[test]
fn a_glob_holds_symbols_and_a_module_path_is_no_mention() {
    let project = Project::new(&[
        ("src/ui/Button.ts", "export class Button {}\n"),
        ("src/app.ts", "import { Button } from './ui/Button';\n"),
        ("old/Button.js", "class Button {}\n"),
    ]);
    project.check(
        &["**/*.ts#Button", "ui/"],
        expect![[r#"
            ### src/ui/Button.ts#Button class 1
            1: export class Button {}
            Uses: 0 resolved and 1 import, 0 possible
            Imports: src/app.ts:1

            MISS no file ui/; nearest:
              src/ui
        "#]],
    );
}

#[test]
fn a_wrapped_call_comes_whole() {
    let project = Project::new(&[
        ("pay.go", "package a\n\ntype Payer interface {\n\t// Pay pays.\n\tPay(a, b int)\n}\n"),
        ("till.go", "package a\n\ntype Till int\n\nfunc (Till) Pay(a int,\n\tb int) {\n}\n"),
        ("use.go", "package a\n\nfunc use(p Payer) {\n\tp.Pay(\n\t\t1, 2,\n\t)\n}\n"),
    ]);
    project.check(
        &["Payer.Pay"],
        expect![[r#"
            ### pay.go#Payer.Pay method 4-5
            4: 	// Pay pays.
            5: 	Pay(a, b int)
            Implemented by: till.go#Till.Pay
            Uses: 1 resolved, 0 possible, 1 mention; offset=1 lists the rest
            use.go
             4 use: p.Pay(
             5: 	1, 2,
             6: )
        "#]],
    );
}

#[test]
fn a_large_type_is_described_only_if_the_signature_names_it_and_its_members_are_few() {
    let class = |name, count| {
        format!("class {name}:\n{}", repeated(count, |n| format!("    def m{n}(self): pass  # {}\n", "-".repeat(240))))
    };
    let classes = [class("Cart", 2), class("Shop", 20), class("Util", 2)].concat();
    let source = format!("{classes}def pay(cart: Cart, shop: Shop):\n    return Util\n");
    let reply = Project::new(&[("a.py", &source)]).text(targets(&["pay"]));
    assert!(reply.contains("Type a.py#Cart class Cart: { m0 m1 }\nOther types: a.py#Shop,Util\n"), "{reply}");
}

#[test]
fn several_names_of_one_file_are_a_target() {
    let project = Project::new(&[("a.py", "def net(): pass\ndef tax(): pass\n")]);
    assert_eq!(project.text(targets(&["a.py#net,tax"])), project.text(targets(&["a.py#net", "a.py#tax"])));
}

#[test]
fn an_alias_comes_with_what_it_stands_for() {
    let project = Project::new(&[
        ("a.h", "typedef struct cart cart_t;\ntypedef cart_t *cart_p;\nint total(cart_p cart);\n"),
        ("a.c", "#include \"a.h\"\nstruct cart {\n  int count;\n};\n"),
        ("b.ts", "interface Box<T> { item: T }\ntype Gift = Box<string>;\nfunction pay() {}\nconst charge = pay;\n"),
        ("c.py", "class Till: pass\nRegister = Till\n"),
        ("d.go", "package d\ntype Coin struct{ cents int }\ntype Token = Coin\n"),
        ("e.rs", "struct Note<T>(T);\ntype Bill = Note<u8>;\ntype Loop = Loop;\n"),
    ]);
    let headings = |target| {
        let reply = project.text(targets(&[target]));
        let names = reply.lines().filter_map(|line| line.strip_prefix("### ").or(line.strip_prefix("Type ")));
        names.map(|line| line.split(' ').next().unwrap()).collect::<Vec<_>>().join(" ") + "\n"
    };
    let all = ["cart_p", "total", "Gift", "charge", "Register", "Token", "Bill", "Loop"].map(headings).concat();
    expect![[r#"
        a.h#cart_p a.h#cart_t a.c#cart
        a.h#total a.h#cart_p a.h#cart_t a.c#cart
        b.ts#Gift b.ts#Box
        b.ts#charge b.ts#pay
        c.py#Register c.py#Till
        d.go#Token d.go#Coin
        e.rs#Bill e.rs#Note
        e.rs#Loop
    "#]]
    .assert_eq(&all);
}

#[test]
fn a_librarys_namesake_is_no_caller_and_a_wrapped_function_is_one() {
    let project = Project::new(&[
        ("a.py", "def get(key): pass\nclass Store:\n    def get(self, key): pass\nopts = {}\nopts.get('k')\n"),
        ("A.cs", "using System;\nclass Id { static Id Parse(string s) { Guid.Parse(s); return null; } }\n"),
        ("row.ts", "function draw() {}\nconst Row = memo(() => draw());\n"),
    ]);
    for target in ["a.py#get@1", "Store.get", "Id.Parse"] {
        let text = project.text(targets(&[target]));
        assert!(text.contains("Uses: 0 resolved, 0 possible"), "{text}");
    }
    assert!(project.text(targets(&["draw"])).contains("2 Row: "));
}

#[test]
fn a_title_may_hold_colons_and_what_has_no_name_is_no_symbol() {
    let project = Project::new(&[
        ("a.md", "# Guide\n## ::open\n##\n"),
        ("a.test.ts", "it('uses std::map', () => {});\n"),
        ("A.cs", "class A {\n  public Task<int> (int a) { }\n}\n"),
    ]);
    for path in ["a.md", "a.test.ts", "A.cs"] {
        for symbol in project.json(targets(&[path]))["symbols"].as_array().unwrap() {
            let target = symbol["target"].as_str().unwrap();
            assert_eq!(project.json(targets(&[target]))["symbols"][0]["target"], target);
        }
    }
}
