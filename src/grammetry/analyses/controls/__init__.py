"""The checks that tell grammar from repetition."""
