"""The torch kernel: batches of layers in float64, which TF32 and autocast do not touch."""
