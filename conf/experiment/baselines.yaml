# @package _global_
# Every model at its default sizes, and the flat neural ones at 200 topics too.
hydra:
  sweep:
    dir: multirun/baselines
  sweeper:
    params:
      model: >-
        nsem_gmhtm_plus,nsem_gmhtm,etm,nb_ntm,gnb_ntm,itm_vae,hitm_vae,hdp,lda,hlda,tsntm,ntsntm,
        sawetm,hyperminer,cluhtm,traco,prodlda,ecrtm,
        variant/etm_200,variant/nb_ntm_200,variant/gnb_ntm_200
