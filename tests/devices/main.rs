//! The engine against PyTorch and against its own plain definitions, on every device.
//!
//! `cargo test` runs these on the CPU, and with `--features webgpu` on the machine's GPU too.
//! `wasm-pack test` runs them in a browser's worker, on WASM SIMD and on WebGPU.

mod convolutions;
mod kernels;
mod labs;
mod pytorch;
mod resnets;
mod support;

macro_rules! on_device {
    ($device:ident, $kind:ident, $($module:ident :: $test:ident),*) => {
        mod $device {$(
            #[cfg(target_family = "wasm")]
            #[wasm_bindgen_test::wasm_bindgen_test]
            async fn $test() {
                let device = crate::support::device(lectern::spec::device::DeviceKind::$kind).await;
                crate::$module::$test(&device).await;
            }

            #[cfg(not(target_family = "wasm"))]
            #[test]
            fn $test() {
                let device = crate::support::device(lectern::spec::device::DeviceKind::$kind);
                futures::executor::block_on(async { crate::$module::$test(&device.await).await });
            }
        )*}
    };
}

macro_rules! on_every_device {
    ($($module:ident :: $test:ident,)*) => {
        on_device!(cpu, Cpu, $($module::$test),*);
        #[cfg(feature = "webgpu")]
        on_device!(webgpu, WebGpu, $($module::$test),*);
    };
}

#[cfg(target_family = "wasm")]
wasm_bindgen_test::wasm_bindgen_test_configure!(run_in_dedicated_worker);

on_every_device!(
    pytorch::every_cell_and_switch_matches_pytorch_in_outputs_and_gradients,
    pytorch::training_steps_match_pytorch,
    pytorch::activations_and_loss_match_pytorch_out_to_ten_thousand,
    resnets::shipped_resnets_match_pytorch,
    resnets::checkpoints_of_every_layout_and_format_match_pytorchcv,
    resnets::a_look_agrees_with_the_answer_and_a_block_switches_off,
    resnets::small_nets_match_pytorch_in_loss_gradients_and_statistics,
    resnets::cross_entropy_is_sound_out_to_ten_thousand,
    kernels::convolution_and_batch_norm_match_the_plain_ones,
    pytorch::shipped_scorer_matches_pytorch,
    kernels::fused_recurrence_matches_the_plain_one,
    kernels::fused_recurrence_is_sound_out_to_ten_thousand,
    kernels::fused_adam_matches_its_formula_and_spares_snapshots,
    labs::a_score_ignores_its_batch_and_its_typography,
    convolutions::cnns_and_the_autoencoder_match_pytorch_in_outputs_and_gradients,
    convolutions::kernels_match_their_plain_definitions_at_odd_sizes,
    convolutions::the_papers_backward_rules_agree_with_autodiff,
    convolutions::a_saturated_unit_has_a_finite_penalty_and_slope,
    labs::cases_steer_a_cnn_on_signals,
    labs::a_text_cnn_beats_guessing_and_names_its_phrases,
    labs::a_race_trains_inspects_and_exports,
    labs::a_diverging_run_stops_without_reporting_nan,
    labs::an_explanation_adds_up,
    labs::the_device_passes_its_check,
);
