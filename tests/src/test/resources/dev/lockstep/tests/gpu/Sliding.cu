// The step of WindowsTest has no fused kernel.
