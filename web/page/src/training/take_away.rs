//! An experiment's files: its spec, its figures, its models, and the whole run.

use js_sys::{Array, JSON};
use lectern::spec::Model;
use leptos::{prelude::*, task::spawn_local};
use wasm_bindgen::JsValue;

use super::Trainer;
use crate::engine::files;
use crate::host::{self, wait};

/// A run's name as a file's.
fn file_name(name: &str) -> String {
    name.replace(|c: char| !c.is_alphanumeric(), "-").chars().take(60).collect()
}

/// Downloads the run as a lecture of one.
pub fn save_run(trainer: Trainer) {
    if let Some(record) = trainer.record.get_value() {
        let saved = host::save_lecture(
            &format!("{}.lectern", trainer.preset.get_untracked()),
            &Array::of1(&record.with_files()),
        );
        spawn_local(async move { trainer.bad_link.set(wait::<JsValue>(saved).await.err()) });
    }
}

/// The file in `static/pytorch/` that runs a model.
fn snippet(model: &Model) -> Option<&'static str> {
    Some(match model {
        Model::Recurrent(_) => "recurrent",
        Model::Resnet(_) => "resnet",
        Model::SignalCnn(_) | Model::Cnn => "cnn",
        Model::Autoencoder(_) => "autoencoder",
        Model::Softmax(_) => "softmax",
        Model::TextCnn(_) => "text_cnn",
        Model::TfIdf | Model::Knn | Model::KnnOptimised => return None,
    })
}

pub fn take_away(trainer: Trainer) -> AnyView {
    let name = move |ending: &str| format!("{}.{ending}", trainer.preset.get());
    let spec = move |_| {
        let json = JSON::stringify_with_replacer_and_space(
            &host::plain(&*trainer.experiment.read()),
            &JsValue::NULL,
            &2.into(),
        );
        host::save_file(&name("json"), &Array::of1(&json.map(JsValue::from).unwrap_or_default()));
    };
    let figures = move |_| {
        trainer.record.read_value().iter().for_each(|record| {
            host::save_metrics(&name("csv"), &host::plain(&record.experiment), &record.events)
        })
    };
    let models = Memo::new(move |_| {
        trainer.log.track();
        trainer.status.track();
        let record = trainer.record.read_value();
        let named = record.iter().flat_map(|record| {
            record
                .models
                .iter()
                .map(|made| (file_name(&record.experiment.runs[made.run].name), made.path.clone()))
        });
        named.collect::<Vec<_>>()
    });
    let model = |(name, path): (String, String)| {
        let name = name + ".safetensors";
        let label = name.clone();
        view! { <button translate="no" on:click=move |_| host::save_file(&name, &files::get(&path).into_iter().collect())>{label}</button> }
    };
    let code = RwSignal::new(String::new());
    Effect::new(move || {
        let mut names: Vec<_> =
            trainer.experiment.read().runs.iter().filter_map(|run| snippet(&run.model)).collect();
        names.dedup();
        spawn_local(async move {
            let mut all = String::from("from safetensors.torch import load_file\n");
            for name in names {
                all = all
                    + "\n"
                    + &wait::<JsValue>(host::snippet(name))
                        .await
                        .ok()
                        .and_then(|text| text.as_string())
                        .unwrap_or_default();
            }
            code.try_set(all);
        });
    });
    let idle = move || trainer.log.read().is_none();
    view! {
        <p class="buttons">
            <button on:click=spec>"Spec as JSON"</button>
            <button disabled=idle on:click=figures>"Figures as CSV"</button>
            <button disabled=idle on:click=move |_| save_run(trainer)>"Download the run"</button>
            {move || models.get().into_iter().map(model).collect_view()}
        </p>
        <p class="note">"The command “lectern train” runs the spec. Each chart has its own buttons for pictures. This runs a model in PyTorch:"</p>
        <pre tabindex="0" role="region" aria-label="PyTorch code">{code}</pre>
    }
    .into_any()
}
