use std::io::Cursor;

use lectern::spec::{Skip, Subject};

use crate::tables::{cut, zip};

fn png(shade: u8) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    image::RgbImage::from_pixel(40, 50, image::Rgb([shade, 0, 9]))
        .write_to(&mut bytes, image::ImageFormat::Png)
        .unwrap();
    bytes.into_inner()
}

fn tarball(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut tar =
        tar::Builder::new(flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast()));
    for (name, bytes) in files {
        let mut header = tar::Header::new_gnu();
        header.set_size(bytes.len() as u64);
        tar.append_data(&mut header, name, *bytes).unwrap();
    }
    tar.into_inner().unwrap().finish().unwrap()
}

#[test]
fn a_folder_a_zip_and_a_tarball_make_the_same_set_in_any_order() {
    let mut owned: Vec<_> = (0..14)
        .map(|n| (format!("pets/{}/{n}.png", ["cat", "dog"][n % 2]), png(n as u8)))
        .collect();
    owned.extend(
        [
            ("pets/cat/again.png", png(0)),
            ("pets/.DS_Store", vec![0]),
            ("pets/dog/notes.txt", vec![65]),
        ]
        .map(|(name, bytes)| (name.into(), bytes)),
    );
    let mut files: Vec<(&str, &[u8])> =
        owned.iter().map(|(name, bytes)| (name.as_str(), &bytes[..])).collect();
    let (preview, expected) = cut(Subject::Pictures, &files).unwrap();
    assert_eq!(preview.classes, [("cat".into(), 7), ("dog".into(), 7)]);
    assert_eq!(
        preview.skipped.iter().map(|skip| skip.why).collect::<Vec<_>>(),
        [Skip::Duplicate, Skip::NotAPicture]
    );
    files.reverse();
    for (name, archive) in [("pets.zip", zip(&files)), ("pets.tar.gz", tarball(&files))] {
        assert!(cut(Subject::Pictures, &[(name, &archive)]).unwrap().1 == expected, "{name}");
    }
    let error = cut(Subject::Pictures, &files[..7]).unwrap_err();
    assert!(error.contains("A class needs 5"), "{error}");
}

#[test]
fn cifars_own_archive_gives_its_classes() {
    let records: Vec<u8> =
        (0..20_u8).flat_map(|n| [vec![3 + n % 2], vec![n; 3072]].concat()).collect();
    let archive = tarball(&[
        ("cifar-10-batches-bin/data_batch_1.bin", &records),
        ("cifar-10-batches-bin/readme.html", b"<p>"),
    ]);
    let (preview, _) = cut(Subject::Pictures, &[("cifar-10-binary.tar.gz", &archive)]).unwrap();
    assert_eq!(preview.classes, [("cat".into(), 10), ("deer".into(), 10)]);
}
