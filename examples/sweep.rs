//! Compiles a kernel once, and tests every length of its tail on the same memory: `cargo run --example sweep`.

use vfjit::{Arguments, Array, Compiler, Error};

fn main() -> Result<(), Error> {
    let kernel =
        Compiler::new().compile_file(concat!(env!("CARGO_MANIFEST_DIR"), "/examples/copy.asc"), "Copy<float>")?;
    let source: Vec<f32> = (1..=200).map(|number| number as f32).collect();
    let arguments = Arguments::new().with("dst", Array::of(&[0f32; 200])).with("src", Array::of(&source));
    let mut call = kernel.bind(arguments.with("count", 0))?;

    for count in 0..=source.len() {
        call.bytes_mut("dst")?.fill(0);
        call.set_scalar("count", count)?;
        call.run()?;
        let result = call.array("dst")?.to_vec::<f32>()?;
        assert_eq!(result[..count], source[..count]);
        assert!(result[count..].iter().all(|&untouched| untouched == 0.0));
    }
    println!("every length up to {} is right on the {} engine", source.len(), kernel.engine());

    call.set_scalar("count", 201)?;
    println!("and one more is caught:\n{}", call.run().expect_err("the buffer is too short"));
    Ok(())
}
