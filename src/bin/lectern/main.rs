//! The `lectern` command: the page's engine, natively.

mod classify;
mod data;
mod disk;
mod output;
mod own;
mod score;
mod train;

use std::io::ErrorKind;
use std::process::ExitCode;

use anyhow::Result;
use clap::{Parser, Subcommand, ValueEnum};
use lectern::spec::device::DeviceKind;

use output::Output;

/// Neural networks that anyone can train and look inside.
#[derive(Parser)]
#[command(version)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    /// Print one JSON value a line
    #[arg(long, global = true)]
    json: bool,
    /// Where to compute (webgpu needs a build with `--features webgpu`)
    #[arg(long, global = true, default_value = "cpu")]
    device: Device,
}

#[derive(Clone, Copy, ValueEnum)]
enum Device {
    Cpu,
    Webgpu,
}

#[derive(Subcommand)]
enum Command {
    /// Score English questions for insincerity
    Score(score::Arguments),
    /// Sort pictures into CIFAR-10's ten classes with ResNet-164
    Classify(classify::Arguments),
    /// Run a preset or a spec file
    Train(train::Arguments),
    /// Install the public data sets
    Data(data::Arguments),
}

async fn run(Arguments { command, json, device }: Arguments) -> Result<()> {
    let output = Output { json };
    let kind = match device {
        Device::Cpu => DeviceKind::Cpu,
        Device::Webgpu => DeviceKind::WebGpu,
    };
    let device = lectern::device::open(kind).await?;
    match command {
        Command::Score(arguments) => score::run(arguments, &device, output).await,
        Command::Classify(arguments) => classify::run(arguments, &device, output).await,
        Command::Train(arguments) => train::run(arguments, &device, output).await,
        Command::Data(arguments) => data::run(&arguments, output).await,
    }
}

fn main() -> ExitCode {
    match futures::executor::block_on(run(Arguments::parse())) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error)
            if error.downcast_ref().map(std::io::Error::kind) == Some(ErrorKind::BrokenPipe) =>
        {
            ExitCode::SUCCESS
        }
        Err(error) => {
            eprintln!("lectern: {}", output::printable(&format!("{error:#}")));
            ExitCode::FAILURE
        }
    }
}
