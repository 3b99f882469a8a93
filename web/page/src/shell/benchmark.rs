//! `#/benchmark`: the workloads on this device, as a report that can be passed on.

use futures::future::{AbortHandle, abortable};
use lectern::spec::device::{DeviceKind, Work};
use lectern::spec::{Reply, Request, Workload};
use leptos::{prelude::*, task::spawn_local};

use crate::engine::{Devices, Role, ask};
use crate::host;
use crate::widgets::{alert, format::decimal, row, table};

/// Each workload is repeated for about this many milliseconds.
const BUDGET: f64 = 2000.0;

/// A workload's name, and the milliseconds of its first step and of its median one.
type Timed = (&'static str, f64, f64);

async fn time(workload: Workload, device: DeviceKind) -> Result<(f64, f64), String> {
    let mut times: Vec<f64> = Vec::new();
    while times.len() < 2 || times.len() < 60 && times[1..].iter().sum::<f64>() < BUDGET {
        let Some(Reply::Timed(ms)) = ask(Role::Heavy(device), &Request::Bench(workload)).await?
        else {
            break;
        };
        times.push(ms);
    }
    // The first third warms up.
    let mut warm = times.split_off(times.len().div_ceil(3));
    warm.sort_unstable_by(f64::total_cmp);
    Ok((times[0], warm[warm.len() / 2]))
}

pub fn view() -> AnyView {
    let devices = expect_context::<Devices>();
    let (results, problem) =
        (RwSignal::new(Vec::<(DeviceKind, Timed)>::new()), RwSignal::new(None));
    let task = RwSignal::new(None::<AbortHandle>);
    let stop =
        move || task.try_update(Option::take).flatten().into_iter().for_each(|task| task.abort());
    on_cleanup(stop);
    let start = move |device: DeviceKind| {
        results.write().retain(|(other, _)| *other != device);
        let (work, handle) = abortable(async move {
            if device == DeviceKind::WebGpu && !devices.check().await {
                return Err(format!("WebGPU cannot be used: {}.", devices.choice(Work::Recurrent)));
            }
            for (workload, name) in Workload::ALL {
                let (first, median) = time(workload, device).await?;
                results.write().push((device, (name, first, median)));
            }
            Ok(())
        });
        task.set(Some(handle));
        spawn_local(async move {
            if let Ok(done) = work.await {
                problem.set(done.err());
                task.set(None);
            }
        });
    };
    let line = move |(_, name): (Workload, &'static str)| {
        let cell = |device| {
            results
                .read()
                .iter()
                .find(|(other, timed)| (*other, timed.0) == (device, name))
                .map(|(_, timed)| *timed)
        };
        let cells = [DeviceKind::Cpu, DeviceKind::WebGpu]
            .map(cell)
            .into_iter()
            .flat_map(|timed| [timed.map(|timed| timed.2), timed.map(|timed| timed.1)]);
        row(name, cells.map(|ms| ms.map(|ms| decimal(ms, 1)).unwrap_or_default()).collect())
    };
    let save = move |_| {
        let (browser, adapter) =
            (window().navigator().user_agent().unwrap_or_default(), devices.adapter());
        let mut report = format!(
            "Lectern {}\n{browser}\nWebGPU adapter: {adapter}\n\nworkload\tdevice\tms\tfirst_ms\n",
            env!("CARGO_PKG_VERSION")
        );
        report.extend(results.read().iter().map(|(device, (name, first, median))| {
            format!("{name}\t{}\t{median:.2}\t{first:.2}\n", device.id())
        }));
        host::save_file("lectern-benchmark.txt", &js_sys::Array::of1(&report.into()));
    };
    let busy = move || task.read().is_some();
    let heads = ["Workload", "CPU, ms", "its first step", "WebGPU, ms", "its first step"];
    view! {
        <section>
            <h1>"Benchmark this device"</h1>
            <p class="lead">"One training step, or one batch of answers, with the code that the labs run. Lower is better."</p>
            <p class="buttons">
                <button class="main" disabled=busy on:click=move |_| start(DeviceKind::Cpu)>"Time the CPU"</button>
                <button disabled=busy on:click=move |_| start(DeviceKind::WebGpu)>"Time WebGPU"</button>
                <button disabled=move || !busy() on:click=move |_| stop()>"Cancel"</button>
                <button disabled=move || results.read().is_empty() on:click=save>"Download the report"</button>
            </p>
            {alert(problem.into())}
            {move || table("Timings", &heads, Workload::ALL.map(line).collect_view().into_any())}
            <p class="note">"Each figure is a median after warming up. The report names your browser and graphics adapter, and goes nowhere unless you send it."</p>
        </section>
    }
    .into_any()
}
