"""From INI text to a checked recipe of compiled steps."""
