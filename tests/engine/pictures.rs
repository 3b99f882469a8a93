use std::io::Cursor;

use image::codecs::png::PngEncoder;
use image::{
    DynamicImage, GrayImage, ImageEncoder, ImageFormat, Luma, Rgb, RgbImage, Rgba, RgbaImage,
};
use lectern::data::{cifar, picture};
use lectern::random::stream;
use rand::RngExt;

fn saved(picture: impl Into<DynamicImage>, format: ImageFormat) -> Vec<u8> {
    let mut file = Cursor::new(Vec::new());
    picture.into().write_to(&mut file, format).unwrap();
    file.into_inner()
}

fn planes(file: &[u8]) -> Vec<u8> {
    picture::read("photo", file).unwrap().planes
}

fn pattern(x: u32, y: u32) -> Rgb<u8> {
    Rgb([x as u8 * 8, y as u8 * 8, (x * y) as u8])
}

#[test]
fn a_picture_of_the_right_size_is_untouched() {
    let expected: Vec<u8> =
        (0..3072).map(|i| pattern(i % 32, i / 32 % 32)[i as usize / 1024]).collect();
    for format in [ImageFormat::Png, ImageFormat::WebP, ImageFormat::Bmp] {
        assert_eq!(
            planes(&saved(RgbImage::from_fn(32, 32, pattern), format)),
            expected,
            "{format:?}"
        );
    }
}

#[test]
fn a_wide_picture_is_cropped_to_its_centre_and_averaged() {
    let shade =
        |x: u32, y: u32| if (100..228).contains(&x) { 200 * ((x + y) % 2) as u8 } else { 255 };
    assert_eq!(
        planes(&saved(GrayImage::from_fn(328, 128, |x, y| Luma([shade(x, y)])), ImageFormat::Png)),
        [100; 3072]
    );
}

#[test]
fn transparency_is_white_and_one_pixel_will_do() {
    assert_eq!(
        planes(&saved(RgbaImage::from_pixel(1, 1, Rgba([9, 9, 9, 0])), ImageFormat::Png)),
        [255; 3072]
    );
}

#[test]
fn a_sideways_photo_is_turned_upright() {
    let upright = RgbImage::from_fn(32, 32, pattern);
    let mut file = Vec::new();
    let mut encoder = PngEncoder::new(&mut file);
    // EXIF with one entry: orientation 6, "turn a quarter clockwise".
    encoder
        .set_exif_metadata(
            b"MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0".to_vec(),
        )
        .unwrap();
    image::imageops::rotate270(&upright).write_with_encoder(encoder).unwrap();
    assert_eq!(planes(&file), planes(&saved(upright, ImageFormat::Png)));
}

#[test]
fn a_file_that_gives_no_picture_says_why() {
    let png = saved(RgbImage::from_fn(32, 32, pattern), ImageFormat::Png);
    let mut huge = saved(RgbImage::new(1, 1), ImageFormat::Bmp);
    huge[18..26].copy_from_slice(&[0, 0x40, 0, 0, 0, 0x40, 0, 0]);
    for (file, cause) in [
        (&b""[..], "photo is not a picture"),
        (b"Dear class,", "photo is not a picture"),
        (b"BMW sales by month, and other notes", "photo is not a picture"),
        (b"\0\0\0\x18ftypheic\0\0\0\0", "HEIC"),
        (b"II*\0\x08\0\0\0", "TIFF"),
        (&png[..png.len() / 2], "damaged"),
        (&huge, "too large"),
    ] {
        let error = picture::read("photo", file).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
    assert!(
        cifar::read("a.bin", &[0; 3000])
            .unwrap_err()
            .to_string()
            .contains("not a whole CIFAR-10 file")
    );
    assert!(cifar::read("a.bin", &[10; 3073]).unwrap_err().to_string().contains("label 10"));
}

#[test]
fn a_picture_is_mirrored_then_moved_with_its_edge_stretched() {
    let moved = lectern::spec::Picture::from_fn(None, |_, x, y| (x + 40 * (y % 6)) as u8)
        .moved(true, 2, -1);
    assert_eq!([0, 2, 3].map(|x| moved.shade(1, x, 0)), [71, 71, 70]);
}

#[test]
fn damaged_pictures_never_panic() {
    let mut rng = stream(3, "pictures", 0);
    for format in
        [ImageFormat::Png, ImageFormat::Jpeg, ImageFormat::WebP, ImageFormat::Gif, ImageFormat::Bmp]
    {
        let whole = saved(RgbImage::from_fn(20, 30, pattern), format);
        for _ in 0..40 {
            let mut file = whole.clone();
            file[rng.random_range(..whole.len().min(200))] = rng.random();
            assert!(
                picture::read("photo", &file)
                    .into_iter()
                    .all(|picture| picture.planes.len() == 3072)
            );
        }
    }
}
