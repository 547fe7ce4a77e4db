"""The float32 export, built with the compilers of two microcontrollers."""

import re
import shutil
import subprocess

import numpy as np
import pytest
from runners import STRICT_C

from adaboost_cpp import (
    AdaBoostClassifier,
    AdaBoostRegressor,
    GradientBoostingClassifier,
    GradientBoostingRegressor,
    RandomForestClassifier,
)

from support import messy

CASES = [
    (AdaBoostClassifier(n_estimators=100), 2),
    (AdaBoostRegressor(n_estimators=8, random_state=0), 0),
    (RandomForestClassifier(9, max_depth=4, random_state=0), 3),
    (GradientBoostingClassifier(n_estimators=20, max_depth=1), 3),
    (GradientBoostingRegressor(n_estimators=8, loss="poisson"), 0),
]
# It sends the bits of each answer through the serial port. simavr ends when the chip sleeps.
AVR_PROGRAM = """
#include <avr/io.h>
#include <avr/sleep.h>
#include "model.c"
static const float rows[][MODEL_N_FEATURES] = {%s};
static void put(char letter) { loop_until_bit_is_set(UCSR0A, UDRE0); UDR0 = letter; }
static void send(float value) {
  union { float value; uint32_t bits; } cell = {value};
  put('=');
  for (int shift = 28; shift >= 0; shift -= 4) put("0123456789abcdef"[cell.bits >> shift & 15]);
  put(10);
}
int main(void) {
  UCSR0B = 1 << TXEN0;
  for (unsigned row = 0; row < sizeof rows / sizeof rows[0]; ++row) {
    send(model_predict(rows[row]));
#ifdef MODEL_N_CLASSES
    float probabilities[MODEL_N_CLASSES];
    model_predict_proba(rows[row], probabilities);
    send(probabilities[0]);
#endif
  }
  sleep_mode();
}
"""


def exported(estimator, classes, folder):
    X, y, _ = messy(300, classes, missing=True)
    estimator.set_params(categorical_features=[2, 7]).fit(X, y if classes else np.abs(y))
    (folder / "model.c").write_text(estimator.to_c(precision="float32"))
    return X[:20].astype(np.float32)


def output_of(folder, *command):
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=60)
    assert done.returncode == 0, done.stderr[:3000]
    return done.stdout + done.stderr


@pytest.mark.skipif(not shutil.which("arm-none-eabi-gcc"), reason="needs arm-none-eabi-gcc")
@pytest.mark.parametrize(("estimator", "classes"), CASES)
def test_a_cortex_m4f_needs_no_software_arithmetic(estimator, classes, tmp_path):
    exported(estimator, classes, tmp_path)
    chip = ["-mcpu=cortex-m4", "-mfloat-abi=hard", "-mfpu=fpv4-sp-d16"]
    output_of(tmp_path, "arm-none-eabi-gcc", "-Os", *chip, *STRICT_C, "-c", "model.c")
    # A compiler may call memset in any program.
    assert set(output_of(tmp_path, "arm-none-eabi-nm", "-uj", "model.o").split()) <= {"memset"}


@pytest.mark.skipif(not shutil.which("simavr"), reason="needs avr-gcc and simavr")
@pytest.mark.parametrize(("estimator", "classes"), CASES)
def test_an_arduinos_chip_gives_the_models_answers(estimator, classes, tmp_path):
    X = exported(estimator, classes, tmp_path)
    rows = ",".join("{" + ",".join(map(float.hex, row)) + "}" for row in X.tolist())
    rows = rows.replace("nan", "NAN").replace("inf", "INFINITY")
    (tmp_path / "main.c").write_text(AVR_PROGRAM % rows)
    compiler = ["avr-gcc", "-Os", "-mmcu=atmega328p"]
    output_of(tmp_path, *compiler, *STRICT_C, "-c", "model.c")
    output_of(tmp_path, *compiler, "-std=gnu99", "main.c", "-o", "main.elf")
    sent = output_of(tmp_path, "simavr", "-m", "atmega328p", "-f", "16000000", "main.elf")
    found = np.frombuffer(bytes.fromhex("".join(re.findall("=([0-9a-f]{8})", sent))), ">f4")
    expected = [estimator.predict(X), *([estimator.predict_proba(X)[:, 0]] if classes else [])]
    np.testing.assert_allclose(found, np.column_stack(expected).ravel(), rtol=1e-5, atol=1e-6)
