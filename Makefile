PYTHON ?= python$(shell cat .python-version)
DEVICE ?= cpu
TORCH := torch==2.16.0 torchvision==0.29.2
BIN := .venv/bin
READY := .venv/.ready

.PHONY: setup test demo bench geoai clean

setup: $(READY)

$(READY): pyproject.toml .python-version
	$(PYTHON) -m venv --clear .venv
	$(BIN)/pip install --quiet uv
	$(BIN)/uv pip install --quiet --python .venv --compile-bytecode $(TORCH) --editable '.[dev]'
	touch $@

test: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist loadgroup

demo: $(READY)
	rm -rf demo
	$(BIN)/python examples/town.py demo/imagery
	$(BIN)/python examples/records.py demo/imagery
	$(BIN)/solarscale train --images demo/imagery/labelled.tif \
		--labels demo/imagery/labelled.geojson --config examples/demo.yaml --out demo/model
	$(BIN)/solarscale scan demo/imagery/2022 --model demo/model --year 2022 --out demo/atlas
	$(BIN)/solarscale scan demo/imagery/2024 --year 2024 --out demo/atlas
	$(BIN)/solarscale change demo/atlas
	$(BIN)/solarscale register demo/atlas --buildings demo/imagery/buildings.geojson
	$(BIN)/solarscale stats demo/atlas --regions demo/imagery/municipalities.gpkg \
		--region-id code --region-name name --region-set municipalities
	@echo "Comparing with a generated official register, which has deliberate errors."
	$(BIN)/solarscale reconcile demo/atlas demo/imagery/generated-register.csv --id-column id \
		--lon-column lon --lat-column lat --kwp-column kwp --date-column commissioned \
		--out demo/reconciled.gpkg
	$(BIN)/solarscale release create demo/atlas 2024
	$(BIN)/solarscale report demo/atlas
	@echo "Register: demo/atlas/register. Map: $(BIN)/solarscale view demo/atlas"

bench: $(READY)
	$(BIN)/python -m benchmarks.speed --device $(DEVICE)
	$(BIN)/python -m benchmarks.training $(DEVICE)
	$(BIN)/python -m benchmarks.fast_paths

# Once geoai is installed, `make bench` includes it.
geoai:
	$(PYTHON) -m venv benchmarks/work/geoai
	benchmarks/work/geoai/bin/pip install --quiet geoai-py==0.43.1 $(TORCH) --editable .

clean:
	rm -rf demo benchmarks/work
