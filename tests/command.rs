//! The command, end to end.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");
const COPY: &str = "run examples/copy.asc Copy<int16_t>";

/// A folder to run in, which holds a copy of the example kernels.
struct Folder(TempDir);

impl Folder {
    fn new() -> Folder {
        let folder = Folder(TempDir::new().unwrap());
        assert!(
            Command::new("cp")
                .arg("-R")
                .arg(format!("{ROOT}/examples"))
                .arg(folder.0.path())
                .status()
                .unwrap()
                .success()
        );
        folder
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::write(self.0.path().join(name), bytes).unwrap();
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.0.path().join(name)).unwrap()
    }

    fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_vfjit"));
        command.args(line.split(' ').map(|word| word.trim_matches('\''))).current_dir(self.0.path());
        command
    }

    /// Standard output and standard error.
    fn vfjit(&self, line: &str, status: i32) -> (String, String) {
        let output = self.command(line).output().unwrap();
        let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert_eq!(output.status.code(), Some(status), "{line}\n{out}{err}");
        (out, err)
    }

    fn json(&self, line: &str, status: i32) -> Value {
        serde_json::from_str(&self.vfjit(&format!("{line} --json"), status).0).unwrap()
    }
}

fn npy(descr: &str, order: &str, shape: &str, data: &[u8]) -> Vec<u8> {
    let header = format!("{{'descr': {descr}, 'fortran_order': {order}, 'shape': {shape}, }}\n");
    [b"\x93NUMPY\x01\x00", &(header.len() as u16).to_le_bytes()[..], header.as_bytes(), data].concat()
}

/// The path and the text of the README and of each page in `docs`.
fn manual() -> Vec<(PathBuf, String)> {
    let docs = fs::read_dir(format!("{ROOT}/docs")).unwrap().map(|entry| entry.unwrap().path());
    let pages = docs.chain([Path::new(ROOT).join("README.md")]).filter(|path| path.extension() == Some("md".as_ref()));
    pages.map(|path| (path.clone(), fs::read_to_string(path).unwrap())).collect()
}

/// The Python package's tests run `vfjit test`, and an operator needs a C++ compiler.
fn runs_here(line: &str) -> bool {
    let has_compiler = || std::env::var_os("CXX").is_some() || Command::new("c++").arg("--version").output().is_ok();
    !line.starts_with("test ") && (!line.contains("examples/rms_norm") || has_compiler())
}

/// A command after a `$` must print what follows it, and any other in a code block must succeed.
#[test]
fn every_command_in_the_manual_runs() {
    let (mut compared, mut succeeded) = (0, 0);
    for (path, page) in manual() {
        let (folder, page) = (Folder::new(), page.replace("cargo run -q --release -- ", "vfjit "));
        for block in page.split("```").skip(1).step_by(2) {
            for example in block.split("\n$ vfjit ").skip(1).filter(|example| runs_here(example)) {
                let (line, shown) = example.split_once('\n').unwrap_or((example, ""));
                let output = folder.command(line).output().unwrap();
                let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
                assert_eq!(printed.trim_end(), shown.trim_end(), "{}: {line}", path.display());
                compared += 1;
            }
            for line in block
                .lines()
                .filter_map(|line| line.strip_prefix("vfjit ")?.split(" #").next())
                .filter(|line| runs_here(line))
            {
                // A whole campaign would take minutes.
                let sample = if line.starts_with("fuzz") { " --shard 0/20000" } else { "" };
                folder.vfjit(&format!("{}{sample}", line.trim_end()), 0);
                succeeded += 1;
            }
        }
    }
    assert!(compared > 0 && succeeded > 0);
}

/// A command in a sentence or a table is only a sketch, so its words are looked up in the help.
#[test]
fn the_manual_names_real_commands_and_options() {
    let folder = Folder::new();
    for (path, page) in manual() {
        for sketch in page.split("`vfjit ").skip(1).filter_map(|rest| rest.split('`').next()) {
            // That command, and so its help, is the Python package's.
            if sketch.split(' ').next() == Some("test") {
                continue;
            }
            let mut words = sketch.split([' ', '\n', '[', ']']);
            let (help, _) = folder.vfjit(&format!("{} --help", words.next().unwrap()), 0);
            for option in words.filter(|word| word.starts_with('-')) {
                assert!(help.split_whitespace().any(|word| word == option), "{}: {sketch}", path.display());
            }
        }
    }
}

#[test]
fn the_links_in_the_manual_lead_somewhere() {
    let anchor = |heading: &str| {
        let words = heading.trim_start_matches(['#', ' ']).to_lowercase().replace(' ', "-");
        words.replace(|letter: char| !letter.is_alphanumeric() && !"-_".contains(letter), "")
    };
    for (path, page) in manual() {
        let links = page.split("```").step_by(2).flat_map(|prose| prose.split("](").skip(1));
        for link in links.filter_map(|rest| rest.split(')').next()).filter(|link| !link.contains("://")) {
            let (file, section) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { path.clone() } else { path.with_file_name(file) };
            let has_section = |text: String| text.lines().any(|line| line.starts_with('#') && anchor(line) == section);
            let exists =
                if section.is_empty() { target.exists() } else { fs::read_to_string(target).is_ok_and(has_section) };
            assert!(exists, "{}: {link}", path.display());
        }
    }
}

#[test]
fn the_manual_lists_every_op() {
    let rows = include_str!("../docs/ir.md").lines().filter_map(|line| line.strip_prefix("| ")?.split('|').next());
    let listed: Vec<_> = rows.flat_map(|cell| cell.split('`').filter_map(|name| name.split('.').next())).collect();
    for op in vfjit::ir::Op::all() {
        assert!(listed.contains(&op.mnemonic()), "{op}");
    }
}

#[test]
fn the_example_kernels_do_what_they_say() {
    let folder = Folder::new();
    folder.vfjit(
        "run examples/split.asc Split re=zeros:128 im=zeros:128 src=arange:256 rounds=2 --save im=im --cross-check",
        0,
    );
    assert_eq!(
        folder.read("im"),
        (0..128).flat_map(|index| (2.0 * index as f32 + 1.0).to_le_bytes()).collect::<Vec<_>>()
    );
    folder.vfjit(
        "run examples/transpose.asc Transpose<int64_t> dst=zeros:192 src=arange:192 rows=2 columns=3 --save dst=t",
        0,
    );
    assert_eq!(folder.read("t").into_iter().step_by(256).collect::<Vec<_>>(), [0, 96, 32, 128, 64, 160]);
}

#[test]
fn numpy_files_read_alike_in_any_order_and_endianness() {
    let folder = Folder::new();
    let plain = [1, 0, 2, 0, 3, 0, 4, 0, 5, 0, 6, 0];
    folder.write("c.npy", npy("'<i2'", "False", "(2, 3)", &plain));
    folder.write("f.npy", npy("'>i2'", "True", "(2, 3)", &[0, 1, 0, 4, 0, 2, 0, 5, 0, 3, 0, 6]));
    folder.vfjit(
        &format!("{COPY} dst=zeros:6 src=f.npy count=6 --expect dst=c.npy --save dst=raw --save src=out.npy"),
        0,
    );
    assert_eq!(folder.read("raw"), plain);
    let saved = folder.json(&format!("{COPY} dst=out.npy src=raw count=6"), 0);
    assert_eq!(
        saved["buffers"][0],
        serde_json::json!({"name": "dst", "space": "ub", "address": 0, "type": "int16_t", "shape": [2, 3], "changed": 0})
    );
}

#[test]
fn bad_files_are_refused_with_their_cause() {
    let folder = Folder::new();
    for (name, bytes, cause) in [
        ("type.npy", npy("'<f2'", "False", "(1,)", &[0; 2]), "holds half, where int16_t is needed"),
        ("cut.npy", npy("'<i2'", "False", "(2,)", &[0; 2]), "2 bytes do not make an array int16_t[2]"),
        ("header.npy", b"\x93NUMPY\x01\x00\x76\x00{".to_vec(), "header is cut"),
        ("text.npy", npy("'<U3'", "False", "(1,)", &[0; 12]), "no kernel takes its type"),
        ("nested.npy", npy(&"[".repeat(5000), "False", "(1,)", &[]), "not plain numbers"),
        ("junk.npy", b"1,2,3".to_vec(), "not a NumPy file"),
        ("numpy.bin", npy("'<i2'", "False", "(1,)", &[0; 2]), "must end in .npy"),
        ("odd.bin", vec![0; 3], "not a whole number of int16_t"),
        ("large.bin", vec![0; 1 << 20], "error[limit]"),
    ] {
        folder.write(name, bytes);
        let (_, error) = folder.vfjit(&format!("{COPY} dst=zeros:8 src={name} count=1"), 2);
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn no_file_changes_after_an_error() {
    let folder = Folder::new();
    folder.write("old", "kept");
    folder.write("golden", [0; 32]);
    let line = format!("{COPY} dst=zeros:16 src=arange:32 --save dst=old --save src=new");
    for (more, status, code) in [
        ("count=17", 1, "overrun"),
        ("count=16 --expect dst=golden", 1, "mismatch"),
        ("count=16 --max-steps 0", 1, "step-limit"),
        ("count=16 --save dst=missing/file", 2, "argument"),
        ("count=16 --save dst=examples", 2, "argument"),
        ("count=16 --engine fast", 2, "argument"),
    ] {
        assert_eq!(folder.json(&format!("{line} {more}"), status)["error"]["code"], code);
        assert_eq!((folder.read("old"), folder.0.path().read_dir().unwrap().count()), (b"kept".to_vec(), 3));
    }
}

#[test]
fn saved_ir_is_a_kernel_too() {
    let folder = Folder::new();
    let (text, _) = folder.vfjit("ir examples/copy.asc Copy<half>", 0);
    folder.write("copy.vir", &text);
    assert_eq!(folder.vfjit("ir copy.vir Copy<half>", 0).0, text);
    assert!(folder.vfjit("run copy.vir Copy dst=zeros:16 src=@dst count=17", 1).1.contains("examples/copy.asc:15:9"));
    assert!(folder.vfjit("run copy.vir Other", 2).1.contains("holds `Copy<half>`"));
}

#[test]
fn preprocessor_options_reach_the_source() {
    let folder = Folder::new();
    folder.write("first.h", "using Lane = LANE;\n");
    folder.write("main.asc", "#include <copy.asc>\n");
    let line = "run main.asc Copy<Lane> dst=zeros:4 src=arange:4 count=4 -DLANE=float -I examples --include first.h";
    assert_eq!(folder.json(line, 0)["buffers"][0]["type"], "float");
}

#[test]
fn bench_asm_and_fuzz_report() {
    let folder = Folder::new();
    let bench = folder
        .json("bench examples/copy.asc Copy<half> dst=zeros:16 src=@dst count=9 --iterations 45 --engine cranelift", 0);
    assert!(bench["engine"] == "cranelift" && bench["iterations"] == 45);
    assert!(bench["compile_ms"].is_f64() && bench["ns_per_call"].is_f64());
    assert!(folder.vfjit("asm examples/copy.asc Copy<half> --target aarch64-unknown-linux-gnu", 0).0.contains("ret"));
    let runs = |shard| folder.json(&format!("fuzz --seed 7 --cases 9 --shard {shard}"), 0)["runs"].as_u64().unwrap();
    assert_eq!(runs("0/2") + runs("1/2"), runs("0/1"));
}

#[test]
fn a_closed_output_is_no_error() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let folder = Folder::new();
    let output =
        folder.command("ir examples/copy.asc Copy<half>").stdout(writer).stderr(Stdio::piped()).output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
}

#[test]
fn ctrl_starts_as_it_is_told() {
    let folder = Folder::new();
    let source = "using namespace AscendC::Reg; void Twice(__ubuf__ uint8_t* x) { RegTensor<uint8_t> r; \
        MaskReg all = CreateMask<uint8_t>(); Duplicate(r, 200); Add(r, r, r, all); StoreAlign(x, r, all); }";
    folder.write("twice.asc", source);
    let run = "run twice.asc Twice x=zeros:256 --save x=x.bin";
    for (options, sum) in [("", 144), (" --ctrl 53=1 --ctrl 48=0", 255)] {
        folder.vfjit(&format!("{run}{options}"), 0);
        assert_eq!(folder.read("x.bin"), [sum; 256]);
    }
    for (setting, words) in [("3=1", "48, 50, 53, 59 and 60"), ("53=2", "0 or 1")] {
        assert!(folder.vfjit(&format!("{run} --ctrl {setting}"), 2).1.contains(words));
    }
}

const OPERATOR: &str = "using namespace AscendC;
    struct Tiling { int dims[2]; float gain; };
    struct Op {
        const Tiling* tiling; TQue<TPosition::VECIN, 1> in; bool flag;
        void Run(LocalTensor<float> out) {
            LocalTensor<int8_t> x = in.DeQue<int8_t>();
            out.SetValue(0, x.GetValue(1) * tiling->dims[x.GetValue(0)]);
            ((__ubuf__ float*)out.GetPhyAddr())[1] += tiling->gain;
            out(2) = x.GetSize() + flag;
        }
    };";

#[test]
fn a_method_takes_its_arguments_from_json() {
    let folder = Folder::new();
    folder.write("op.h", OPERATOR);
    folder.write("examples/x.bin", [1, 0xFE, 0]);
    // The gain is just above a tie between two floats, and a double would round it onto the tie.
    let json =
        r#"{"in": "x.bin", "flag": true, "out": "zeros:3", "tiling": {"dims": [3, 4], "gain": 16777217.000000001}}"#;
    folder.write("examples/args.json", format!("\u{feff}{json}\r\n"));
    let run = "run op.h Op::Run --cross-check --args examples/args.json";
    folder.vfjit(&format!("{run} tiling.dims[1]=5 --save out=out.bin"), 0);
    assert_eq!(folder.read("out.bin"), [-10f32, 16777218., 4.].map(f32::to_le_bytes).concat());

    folder.write("far.bin", [2, 0]);
    let error = &folder.json(&format!("{run} in=far.bin"), 1)["error"];
    assert_eq!((error["code"].as_str(), error["place"]["line"].as_u64()), (Some("out-of-bounds"), Some(7)));
    for (json, words) in [("[]", "not a JSON object"), ("{", "line 1"), (r#"{"flog": 1}"#, "did you mean `flag`?")] {
        folder.write("examples/args.json", json);
        assert!(folder.vfjit(run, 2).1.contains(words), "{json}");
    }
    let line =
        "out=<float buffer> 'tiling.dims[0]'=<int32_t> 'tiling.dims[1]'=<int32_t> tiling.gain=<float> in=<buffer> flag";
    assert!(folder.vfjit("run op.h Op::Run", 2).1.contains(line));
}
