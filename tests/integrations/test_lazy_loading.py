import subprocess
import sys


def test_reaching_the_package_loads_no_framework():
    code = "import sys, detecteval; print(detecteval.integrations.__name__, *sys.modules)"
    name, *loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert name == "detecteval.integrations"
    assert not {"numpy", "torch", "torchmetrics", "transformers", "ultralytics"}.intersection(loaded)
