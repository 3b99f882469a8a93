use lectern::spec::comparison::Comparison;
use lectern::spec::device::{Choice, DeviceKind::*, Gpu, Timing};
use lectern::spec::{Experiment, preset};
use serde_json::json;

#[test]
fn every_preset_is_valid_and_survives_json() {
    for (name, _, make) in preset::ALL {
        make().validate().unwrap();
        let json = serde_json::to_string(&make()).unwrap();
        assert_eq!(serde_json::from_str::<Experiment>(&json).unwrap(), make(), "{name}");
    }
}

#[test]
fn a_bad_setting_is_refused_by_name() {
    let run = |model, training| json!({"runs": [{"name": "a", "model": {"recurrent": model}, "training": training}]});
    let twice = json!({"name": "a", "model": "tf-idf"});
    for (spec, cause) in [
        (run(json!({"width": 1_000_000}), json!({})), "“width” is 1000000"),
        (run(json!({"dropout": 1}), json!({})), "“dropout”"),
        (run(json!({"pretrained": true, "vector": 8}), json!({})), "Pretrained"),
        (run(json!({}), json!({"batch": 0})), "“batch”"),
        (run(json!({}), json!({"length": {"epochs": -1}})), "“epochs”"),
        (run(json!({"depth": 2}), json!({})), "unknown field `depth`"),
        (json!({"runs": []}), "“runs”"),
        (
            run(json!({"cell": "lstm", "width": 256, "layers": 3}), json!({"batch": 256})),
            "could need 2.0 GB",
        ),
        (json!({"runs": [{"name": "a", "model": {"resnet": {"stride": 0}}}]}), "“stride”"),
        (json!({"runs": [twice, {"name": "b", "model": {"resnet": {}}}]}), "all about pictures"),
        (json!({"data": "shapes", "runs": [twice]}), "all about pictures"),
        (json!({"runs": [twice, twice]}), "Two runs"),
    ] {
        let parsed = serde_json::from_value::<Experiment>(spec).map_err(|error| error.to_string());
        let error =
            parsed.and_then(|spec| spec.validate().map_err(|error| error.to_string())).unwrap_err();
        assert!(error.contains(cause), "{error}");
    }
    let mut not_a_number = preset::questions();
    not_a_number.runs[0].training.step = f64::NAN;
    assert!(not_a_number.validate().is_err());
}

#[test]
fn webgpu_is_chosen_only_when_real_and_no_slower_or_when_asked_for() {
    let timing = |webgpu| Some(Timing { cpu: 10.0, webgpu });
    let failed = Gpu::Failed("lost".into());
    for (asked, gpu, timing, device, reason) in [
        (None, Gpu::Hardware, timing(3.0), WebGpu, "faster"),
        (None, Gpu::Hardware, timing(30.0), Cpu, "faster"),
        (None, Gpu::Hardware, None, Cpu, "still being checked"),
        (None, Gpu::Software, None, Cpu, "software"),
        (None, Gpu::Insecure, None, Cpu, "https"),
        (None, failed.clone(), timing(3.0), Cpu, "lost"),
        (Some(WebGpu), Gpu::Software, None, WebGpu, "asked"),
        (Some(WebGpu), Gpu::Absent, None, Cpu, "no WebGPU"),
        (Some(WebGpu), failed, None, Cpu, "lost"),
        (Some(Cpu), Gpu::Hardware, timing(3.0), Cpu, "asked"),
    ] {
        let choice = Choice::new(asked, gpu, timing);
        assert_eq!(choice.device(), device, "{choice:?}");
        assert!(choice.to_string().contains(reason), "{choice}");
    }
}

#[test]
fn twins_differ_clearly_only_outside_the_paired_t_interval() {
    // The differences 1 to 5 have the mean 3 and the standard error √0.5.
    let clear =
        Comparison::new([1.0, 2.0, 3.0, 4.0, 5.0].map(|gap| (10.0 * gap + gap, 10.0 * gap)));
    assert!((clear.difference - 3.0).abs() < 1e-9 && (clear.margin - 1.963).abs() < 1e-3);
    assert!(clear.is_clear());
    assert!(!Comparison::new([-1.0, 0.0, 1.0, 2.0, 3.0].map(|gap| (gap, 0.0))).is_clear());
    assert!(!Comparison::new([(0.0, 0.0); 5]).is_clear());
}
