//! Files as users save them, and files that are cut or junk.
#![cfg(target_os = "linux")]

mod sandbox;

use sandbox::Sandbox;

const HEADER: &str = "// 昞\n#define TWICE(x) \\\n    (2 * (x))\n";
const SOURCE: &str = "#include \"k.h\"\n/* 注释 */\nvoid K(__ubuf__ int* y, int n) { // 注释昞\n    y[0] = TWICE(n);\n}\n\
    void Wrong() {\n    missing;\n}\n";
const ARGUMENTS: &str = "{\n\"y\": \"zeros:1\",\n\"n\": 21\n}\n";
const RUN: &str = "run k.asc K --args a.json --expect y=y.bin";

/// The second byte of the last character is a backslash.
fn gbk(text: &str) -> Vec<u8> {
    let bytes = |character| match character {
        '注' => vec![0xD7, 0xA2],
        '释' => vec![0xCA, 0xCD],
        '昞' => vec![0x95, b'\\'],
        ascii => vec![u8::try_from(ascii).unwrap()],
    };
    text.chars().flat_map(bytes).collect()
}

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(bytes).collect()
}

const SAVES: [fn(&str) -> Vec<u8>; 7] = [
    |text| text.replace('\n', "\r\n").into(),
    |text| text.replace('\n', "\r").into(),
    |text| format!("\u{feff}{text}").into(),
    |text| utf16(&format!("\u{feff}{text}").replace('\n', "\r\n"), u16::to_le_bytes),
    |text| utf16(&format!("\u{feff}{text}"), u16::to_be_bytes),
    gbk,
    |text| gbk(&text.replace('\n', "\r\n")),
];

fn saved(save: fn(&str) -> Vec<u8>) -> Sandbox {
    let texts = Sandbox::with("k.asc", save(SOURCE)).and("k.h", save(HEADER)).and("a.json", save(ARGUMENTS));
    texts.and("y.bin", 42i32.to_le_bytes())
}

fn clean() -> Sandbox {
    saved(|text| text.into())
}

#[test]
fn every_way_to_save_text_gives_the_same_results_and_errors() {
    let ir = format!("// 昞\n{}", clean().vfjit("ir k.asc K").out);
    let outcomes = |save: fn(&str) -> Vec<u8>| {
        let sandbox = saved(save).and("k.vir", save(&ir)).and("bad.vir", save(&ir.replace("function", "fun")));
        [RUN, &RUN.replace("asc", "vir"), "ir k.asc K", "ir k.asc Wrong", "ir bad.vir K"].map(|it| sandbox.vfjit(it))
    };
    let expected = outcomes(|text| text.into());
    assert_eq!(expected.each_ref().map(|outcome| outcome.status), [0, 0, 0, 2, 2].map(Some), "{expected:?}");
    assert!(expected[3].err.contains("k.asc:7:5"));
    SAVES.into_iter().for_each(|save| assert_eq!(outcomes(save), expected));
}

#[test]
fn check_finds_the_same_functions_however_they_are_saved() {
    let source = "// 注释昞\n__simd_vf__ void V(__ubuf__ int* y) {\n    missing;\n}\n";
    let report = |save: fn(&str) -> Vec<u8>| Sandbox::with("k.asc", save(source)).vfjit("check k.asc").out;
    let expected = report(|text| text.into());
    assert!(expected.contains("missing"), "{expected}");
    SAVES.into_iter().for_each(|save| assert_eq!(report(save), expected));
}

#[test]
fn a_real_backslash_still_continues_a_comment() {
    for source in ["void K() { // 注释\\\n missing;\n}".into(), gbk("void K() { // 注释 \\\n missing;\n}")] {
        assert_eq!(Sandbox::with("k.asc", source).vfjit("ir k.asc K").status, Some(0));
    }
}

#[test]
fn utf16_with_no_bom_is_named() {
    for (name, line) in [("k.asc", RUN), ("k.h", RUN), ("a.json", RUN), ("k.vir", "ir k.vir K")] {
        let words = format!("{name}` holds NUL bytes");
        clean().and(name, utf16(ARGUMENTS, u16::to_le_bytes)).refuses(line, "syntax", &words);
    }
}

#[test]
fn cut_and_junk_files_name_the_cause() {
    let cut = |text: &str, before: &str| text[..text.rfind(before).unwrap()].to_owned();
    clean().and("k.asc", cut(SOURCE, "TWICE")).refuses(RUN, "syntax", "the text ends");
    clean().and("k.h", "#ifndef GUARD\n").refuses(RUN, "syntax", "no `#endif`");
    clean().and("a.json", cut(ARGUMENTS, "}")).refuses(RUN, "argument", "EOF");
    clean().and("a.json", b"\xFF\x01junk").refuses(RUN, "argument", "a.json: expected value at line 1");
    let ir = clean().vfjit("ir k.asc K").out;
    clean().and("k.vir", cut(&ir, "}")).refuses("ir k.vir K", "syntax", "the end of the file");
    clean().and("k.vir", b"\xFF\x01junk").refuses("ir k.vir K", "syntax", "expected `vir`");

    let sandbox = clean();
    assert_eq!(sandbox.vfjit(&format!("{RUN} --save y=y.npy")).status, Some(0));
    let array = std::fs::read(sandbox.0.path().join("y.npy")).unwrap();
    for length in [0, 3, 9, 40, array.len() - 1] {
        clean().and("cut.npy", &array[..length]).refuses("run k.asc K n=1 y=cut.npy", "argument", "cut.npy");
    }
    clean().and("cut.bin", [0; 7]).refuses("run k.asc K n=1 y=cut.bin", "argument", "has 7 bytes");
}

#[test]
fn a_save_that_would_lose_something_is_refused_before_the_run() {
    let sandbox =
        Sandbox::with("k.asc", "#include \"k.h\"\nvoid K(__ubuf__ int* a, __ubuf__ int* b) {}").and("k.h", "");
    let line = "run k.asc K a=zeros:8 b=zeros:8 --save";
    sandbox.refuses(&format!("{line} a=out --save b=./out"), "argument", "another buffer");
    sandbox.refuses(&format!("{line} a=k.asc"), "argument", "the kernel's source");
    sandbox.refuses(&format!("{line} a=k.h"), "argument", "a header");
    assert_eq!(sandbox.vfjit(&format!("{line} a=/dev/null --save b=/dev/null")).status, Some(0));
}

#[test]
fn an_interrupted_save_leaves_no_file() {
    use std::process::Command;
    let sandbox = Sandbox::with("k.asc", "__global__ void K(__gm__ int* a, __gm__ int* b) {}");
    let folder = sandbox.0.path();
    assert!(Command::new("mkfifo").arg(folder.join("pipe")).status().unwrap().success());
    let line = "run k.asc K a=zeros:8 b=zeros:1000000 --save a=out --save b=pipe".split(' ');
    let mut child = Command::new(env!("CARGO_BIN_EXE_vfjit")).args(line).current_dir(folder).spawn().unwrap();
    // `out` is written before the pipe is opened, and renamed only after the pipe is drained.
    let _pipe = std::fs::File::open(folder.join("pipe")).unwrap();
    let count = || folder.read_dir().unwrap().count();
    assert_eq!(count(), 3);
    assert!(Command::new("sh").args(["-c", &format!("kill {}", child.id())]).status().unwrap().success());
    assert_eq!((child.wait().unwrap().code(), count()), (None, 2));
}

#[test]
fn numbers_as_json_writers_spell_them() {
    let with = |json| Sandbox::with("k.asc", "void K(__ubuf__ int* x, int n) { x[0] = n; }").and("a.json", json);
    let line = "run k.asc K x=zeros:1 --args a.json";
    assert!(with(r#"{"n": 1200.0}"#).vfjit(line).out.contains("1200"));
    for json in [r#"{"n": 1e3}"#, r#"{"n": 0.1E+4}"#, r#"{"n": 10000e-1}"#] {
        assert!(with(json).vfjit(line).out.contains("1000"), "{json}");
    }
    with(r#"{"n": 15e-1}"#).refuses(line, "argument", "15e-1");
    with(r#"{"n": 1200.5}"#).refuses(line, "argument", "1200.5");
    with(r#"{"n": NaN}"#).refuses(line, "argument", "write the string \"nan\"");
}
