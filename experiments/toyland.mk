# The Toyland experiment, through the installed programs. A folder of outputs stands for its .done file.
T := $(BUILD)/toyland
SETS := models aspect distortions
JSONL = --quiet --format jsonl > $@

# A stage's options are kept in a file, which is written again only when they change.
define remember
$(T)/options/$1: $(if $(filter-out $(shell printf '%s\n' '$($1)' | cksum | tr ' ' -),$(shell cat $(T)/options/$1 2>/dev/null | cksum | tr ' ' -)),FORCE)
	@mkdir -p $$(@D) && printf '%s\n' '$($1)' > $$@
endef
$(foreach name,DECOMPOSE SELECT TRAIN QUANTIZE GRAPH MATCH EXPECT PRIOR,$(eval $(call remember,$(name))))

$(T)/images.done: $(VENV)/.installed $(call code,experiments/toys)
	$(ONE_THREAD) $(BIN)/python -m experiments.toys $(T)/images
	@mkdir -p $(T)/results && touch $@

# The classic method, stage by stage.

$(T)/blocks/%.done: $(T)/images.done $(T)/options/DECOMPOSE
	$(BIN)/gtvq decompose $(T)/images/$* -o $(T)/blocks/$* $(DECOMPOSE)
	@touch $@

$(T)/jets.h5: $(T)/blocks/models.done $(T)/blocks/training.done $(T)/options/SELECT
	$(BIN)/gtvq select $(T)/blocks/models $(T)/blocks/training -o $@ $(SELECT)

$(T)/map.h5: $(T)/jets.h5 $(T)/options/TRAIN
	$(BIN)/avq train $< -o $@ $(TRAIN)

$(T)/features/%.done: $(T)/blocks/%.done $(T)/map.h5 $(T)/options/QUANTIZE
	$(BIN)/gtvq quantize $(T)/blocks/$* --map $(T)/map.h5 -o $(T)/features/$* $(QUANTIZE)
	@touch $@

$(T)/graphs/%.done: $(T)/features/%.done $(T)/options/GRAPH
	$(BIN)/sgmaker input $(T)/features/$* -o $(T)/graphs/$* $(GRAPH)
	@touch $@

$(T)/model.h5: $(T)/features/models.done $(T)/options/GRAPH
	$(BIN)/sgmaker model $(T)/features/models -o $@ $(GRAPH)

MATCHED := $(T)/model.h5 $(SETS:%=$(T)/graphs/%.done) $(T)/options/MATCH
match = $(BIN)/dylinkgm match $(T)/model.h5 $(SETS:%=$(T)/graphs/%) $(MATCH)

$(T)/results/classic.jsonl: $(MATCHED)
	$(match) --trace $(T)/traces $(JSONL)

$(T)/results/shared.jsonl: $(MATCHED)
	$(match) --mixing 1 $(JSONL)

$(T)/results/mixing.jsonl: $(T)/model.h5
	$(BIN)/dylinkgm mixing $< $(JSONL)

$(T)/results/feedback.jsonl: $(MATCHED) $(T)/options/EXPECT
	$(match) $(EXPECT) $(JSONL)

$(T)/results/expect-%.jsonl: $(MATCHED) $(T)/options/EXPECT $(T)/options/PRIOR
	$(match) $(EXPECT) --prior $*=$(PRIOR) $(JSONL)

# Section 6.2.5, on the distortions.

shifted = $(BIN)/dylinkgm match $(T)/model.h5 $(T)/graphs/distortions $(MATCH)

$(T)/results/turns.jsonl: $(MATCHED)
	$(shifted) --turns 12 $(JSONL)

$(T)/results/sizes.jsonl: $(MATCHED)
	$(shifted) --sizes 3 $(JSONL)

# The pose method.

$(T)/gallery.h5: $(T)/images.done
	$(BIN)/dylinkgm enroll $(T)/images/models -o $@ --force

$(T)/results/pose.jsonl: $(T)/gallery.h5
	$(BIN)/dylinkgm recognize $< $(SETS:%=$(T)/images/%) $(JSONL)

# The pictures.

P := $(T)/pictures
SHOWN := models/biplane-90.png.h5

$(P)/responses.png: $(T)/blocks/models.done
	$(BIN)/gtvq show $(T)/blocks/$(SHOWN) --what magnitude -o $@

$(P)/block.png: $(T)/blocks/models.done
	$(BIN)/gtvq show $(T)/blocks/$(SHOWN) -o $@

$(P)/map.png: $(T)/map.h5
	$(BIN)/avq show $< -o $@

$(P)/features.png: $(T)/features/models.done
	$(BIN)/gtvq show $(T)/features/$(SHOWN) -o $@

$(P)/nodes.png: $(T)/features/models.done $(T)/options/GRAPH
	$(BIN)/sgmaker show $(T)/features/$(SHOWN) -o $@ $(GRAPH)

$(P)/model.png: $(T)/model.h5
	$(BIN)/sgmaker show $< -o $@

$(P)/trace-model.png: $(T)/results/classic.jsonl
	$(BIN)/dylinkgm show $(T)/traces/$(SHOWN) -o $@

$(P)/turned.gif: $(T)/gallery.h5
	$(BIN)/dylinkgm explain $< $(T)/images/distortions/biplane-90/rotation-17.png -o $@ > /dev/null

$(P)/hidden.png: $(T)/gallery.h5
	$(BIN)/dylinkgm explain $< $(T)/images/distortions/helicopter/occluded-d.png -o $@ > /dev/null

RESULTS := classic shared mixing feedback expect-biplane-0 expect-biplane-90 turns sizes pose
PICTURES := responses.png block.png map.png features.png nodes.png model.png trace-model.png turned.gif hidden.png

$(T)/report.html: $(RESULTS:%=$(T)/results/%.jsonl) $(PICTURES:%=$(P)/%) $(PAGE) \
		$(call code,experiments/toyland) $(REPORTING) $(wildcard experiments/templates/toyland.html experiments/templates/toyland/*)
	$(ONE_THREAD) $(BIN)/python -m experiments.toyland $(T)
