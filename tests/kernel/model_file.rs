//! A model's bytes and workspace at any alignment, and files that are damaged.

use dvs::gdss::{Method, Model, QM9};
use dvs::{Arrays, Length, Options, Result, Status};

use crate::common::{Graphs, assert_names};

/// One sample, from a workspace at `offset` that is `short` bytes too small.
fn sample(file: &[u8], offset: usize, short: usize) -> Result<Graphs<f32>> {
    let model = Model::open(file)?;
    let options = Options { length: Some(Length::Evaluations(2)), ..model.options(Method::Fast) };
    let mut graphs = Graphs::zeros(model.shape(1), &[4]);
    let mut workspace =
        vec![0xff; offset + model.workspace_size::<f32>(&options, &graphs.shape)? - short];
    let (batch, state) = graphs.parts();
    model.sample(&options, batch, &mut Arrays::new(state), &mut [], &mut workspace[offset..])?;
    Ok(graphs)
}

#[test]
fn any_alignment_gives_the_same_sample_and_a_byte_too_few_is_refused() {
    let expected = sample(QM9, 0, 0).unwrap();
    for offset in 0..64 {
        let file = [&vec![0; offset], QM9].concat();
        assert_eq!(sample(&file[offset..], offset, 0).unwrap(), expected);
        assert_eq!(sample(QM9, offset, 1).unwrap_err().status, Status::BufferTooSmall);
    }
}

/// The bundled file with one tensor changed, as the `safetensors` crate reads it.
fn with_tensor(name: &str, change: impl FnOnce(&mut [u8])) -> Vec<u8> {
    let (length, header) = safetensors::SafeTensors::read_metadata(QM9).unwrap();
    let ((from, to), mut file) = (header.info(name).unwrap().data_offsets, QM9.to_vec());
    change(&mut file[8 + length..][from..to]);
    file
}

#[test]
fn a_damaged_model_is_refused_with_the_cause() {
    for length in [0, 7, 100, QM9.len() - 1] {
        assert_names(Model::open(&QM9[..length]), "cut short");
    }
    let not_a_number = |bytes: &mut [u8]| bytes[..4].copy_from_slice(&f32::NAN.to_le_bytes());
    assert_names(Model::open(&with_tensor("adj.parameters", not_a_number)), "NaN");
    assert_names(Model::open(&with_tensor("x.sizes", |bytes| bytes[4] += 1)), "shapes");
    assert_names(Model::open(&with_tensor("x.sizes", |bytes| bytes[11] = 1)), "1024");
    let version = br#""version":""#;
    let (at, mut newer) =
        (QM9.windows(version.len()).position(|text| text == version), QM9.to_vec());
    newer[at.unwrap() + version.len()] = b'2';
    assert_names(Model::open(&newer), "newer");
    assert_names(Model::open(b"\x80\x02cos\nsystem\n."), "not a dvs model");
}
