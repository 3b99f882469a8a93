//! Which device does a piece of work, and why.

use std::fmt;

use serde::{Deserialize, Serialize};

/// Where tensors live.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum DeviceKind {
    /// The processor; in a browser, WASM SIMD.
    Cpu,
    /// The graphics card.
    WebGpu,
}

impl DeviceKind {
    /// The value of `?device=`, which also names the worker.
    pub fn id(self) -> &'static str {
        match self {
            Self::Cpu => "cpu",
            Self::WebGpu => "webgpu",
        }
    }

    /// The name that people know.
    pub fn label(self) -> &'static str {
        match self {
            Self::Cpu => "CPU",
            Self::WebGpu => "WebGPU",
        }
    }
}

/// Work that is timed apart, since a device may win at one kind and lose at another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Work {
    /// A training step of the default question network.
    Recurrent,
    /// One picture through a ResNet.
    ResNet,
    /// A training step of the small CNN on pictures.
    Cnn,
    /// A stretch of training steps of the tiny CNN on signals, with its one measurement.
    Signals,
}

/// What is known of this browser's WebGPU.
#[derive(Clone, Debug, PartialEq)]
pub enum Gpu {
    /// The browser has not answered yet.
    Unknown,
    /// Browsers offer WebGPU only over https and on this computer's own address.
    Insecure,
    /// There is no adapter.
    Absent,
    /// The adapter is a program that imitates a graphics card.
    Software,
    /// A real graphics card.
    Hardware,
    /// It failed its check, or broke later.
    Failed(String),
}

/// Milliseconds for the same piece of work on each device.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs)]
pub struct Timing {
    pub cpu: f64,
    pub webgpu: f64,
}

/// A device, with the reason for using it.
#[derive(Clone, Debug, PartialEq)]
pub enum Choice {
    /// The person picked it.
    Asked(DeviceKind),
    /// Both work, and were timed.
    Timed(Timing),
    /// The CPU, since WebGPU is missing, broken, slow by nature or still loading.
    Fallback(Gpu),
}

impl Choice {
    /// Decides. A timing exists only for an adapter that has passed its check.
    pub fn new(asked: Option<DeviceKind>, gpu: Gpu, timing: Option<Timing>) -> Self {
        match (asked, gpu, timing) {
            (Some(DeviceKind::Cpu), ..) => Self::Asked(DeviceKind::Cpu),
            (Some(kind), Gpu::Unknown | Gpu::Software | Gpu::Hardware, _) => Self::Asked(kind),
            (None, Gpu::Hardware, Some(timing)) => Self::Timed(timing),
            (_, gpu, _) => Self::Fallback(gpu),
        }
    }

    /// The device that was chosen.
    pub fn device(&self) -> DeviceKind {
        match self {
            Self::Asked(kind) => *kind,
            Self::Timed(timing) if timing.webgpu <= timing.cpu => DeviceKind::WebGpu,
            Self::Timed(_) | Self::Fallback(_) => DeviceKind::Cpu,
        }
    }
}

impl fmt::Display for Choice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Asked(_) => write!(f, "you asked for it"),
            Self::Timed(Timing { cpu, webgpu }) => write!(
                f,
                "it is faster at this work here ({cpu:.0} ms on the CPU, {webgpu:.0} ms on WebGPU)"
            ),
            Self::Fallback(Gpu::Unknown | Gpu::Hardware) => {
                write!(f, "WebGPU is still being checked")
            }
            Self::Fallback(Gpu::Insecure) => write!(f, "WebGPU needs an https address"),
            Self::Fallback(Gpu::Absent) => write!(f, "this browser offers no WebGPU"),
            Self::Fallback(Gpu::Software) => {
                write!(f, "this browser's WebGPU is a software imitation, and far slower")
            }
            Self::Fallback(Gpu::Failed(cause)) => write!(f, "WebGPU failed ({cause})"),
        }
    }
}
