# The commands that make the shipped models and the papers' results, from the sets in data/.

EVENBLUR := $(BIN)/evenblur
KTH := data/textures/kth-tips/train
KTH_TERMS := --terms 'Freely available; no licence stated'

SCENES := data/sharp/photos --tissue data/sharp/vocal-folds --graded data/scopes/train/grades.csv
SCENES_CREDIT := CID22 photos (Cloudinary); laryngoscopy frames (Laves, Bicker, Kahrs and Ortmaier, 2018); CE-NBI (Esmaeili et al., 2023); surgical-segmentation (works-ly0n7, Roboflow Universe)
SCENES_TERMS := CID22: CC BY-SA 4.0. The frames: CC BY 4.0
ENCODER := encoder timm/mobilenetv4_conv_small.e2400_r224_in1k
ENCODER_TERMS := The encoder: Apache-2.0, pretrained on ImageNet-1k

.PHONY: models area-model sigma-model profiles texture-models mask-models papers

models: area-model sigma-model profiles texture-models mask-models

area-model: $(VENV)/.network
	$(EVENBLUR) train area $(SCENES) --scenes 34000 --epochs 7 --name default --into models \
	  --credit '$(SCENES_CREDIT)' --terms '$(SCENES_TERMS)'

sigma-model: $(VENV)/.network
	$(EVENBLUR) train sigma $(SCENES) --scenes 130000 --epochs 22 --name default --into models \
	  --credit '$(SCENES_CREDIT); $(ENCODER)' --terms '$(SCENES_TERMS). $(ENCODER_TERMS)'

sigma_profile = $(EVENBLUR) calibrate data/sharp/photos --name $(1) --measure sigma \
  --threshold $(2) --into models --credit 'CID22: Cloudinary' \
  --terms 'CC BY-SA 4.0; the pictures only try out a fixed threshold'
classic_profile = $(EVENBLUR) calibrate $(KTH) --name $(1)-$(2) --measure $(1) --quantile $(3) \
  --blur-up-to 4 --into models --credit 'KTH-TIPS: Fritz, Hayman, Caputo and Eklundh, 2004' $(KTH_TERMS)

sigma-profiles: $(VENV)/.runtime
	$(call sigma_profile,light,1.5)
	$(call sigma_profile,medium,2.5)
	$(call sigma_profile,strong,4)

profiles: sigma-profiles
	$(call classic_profile,marziliano,light,0.3)
	$(call classic_profile,marziliano,medium,0.7)
	$(call classic_profile,marziliano,strong,0.85)
	$(call classic_profile,crete,light,0.15)
	$(call classic_profile,crete,medium,0.25)
	$(call classic_profile,crete,strong,0.35)
	$(call classic_profile,contrast,light,0.3)
	$(call classic_profile,contrast,medium,0.7)
	$(call classic_profile,contrast,strong,0.85)

texture_model = $(EVENBLUR) train texture $(KTH) --name $(1) --into models \
  --credit 'KTH-TIPS (Fritz, Hayman, Caputo and Eklundh, 2004)' $(KTH_TERMS)

texture-models: $(VENV)/.runtime
	$(call texture_model,materials)
	$(call texture_model,materials-equalized --descriptor mrlbp --profile contrast-strong --no-augment)

.PHONY: papers-equalization
papers: papers-equalization papers-regions

equalization_on = $(EVENBLUR) reproduce equalization data/textures/$(1) -o build/papers/$(1) $(2) \
  && mkdir -p docs/figures/$(1) && cp build/papers/$(1)/*.png docs/figures/$(1)

papers-equalization: $(VENV)/.dev
	$(call equalization_on,kth-tips,--every 2)
	$(call equalization_on,kylberg-6)

mask_model = $(EVENBLUR) train mask data/masks/train --name $(1) --into models
CUHK := CUHK blur detection data set (Shi, Xu and Jia, CVPR 2014)
CUHK_CREDIT := --credit '$(CUHK)' --terms 'None stated; distributed for study'

.PHONY: mask-network default-mask mask-models papers-regions
mask-network: $(VENV)/.network
	$(EVENBLUR) train network data/masks/train --photos data/sharp/photos \
	  --soft labels/cid22-soft.txt --tissue data/sharp/vocal-folds --stress 'motion*' \
	  --graded data/scopes/train/grades.csv --everyday data/everyday \
	  --start models/mask/default/1/network.onnx --steps 2600 -o build/network.onnx

default-mask: $(VENV)/.runtime
	$(call mask_model,default) --network build/network.onnx --follow-score \
	  --credit '$(CUHK); Blur Dataset (Kwentar); $(SCENES_CREDIT); $(ENCODER)' \
	  --terms 'CUHK and the Blur Dataset: none stated. $(SCENES_TERMS). $(ENCODER_TERMS)'

mask-models: mask-network default-mask
	$(call mask_model,watershed) --segmenter watershed $(CUHK_CREDIT)
	$(call mask_model,pyramid) --segmenter pyramid $(CUHK_CREDIT)

papers-regions: $(VENV)/.dev
	$(EVENBLUR) reproduce regions data/masks/train -o build/papers/regions
	cp build/papers/regions/regions.png docs/figures/regions.png
