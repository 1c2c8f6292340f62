# @package _global_
# Tables 2, 3, 7 and 8 and Figure 3: every model and ablation on the three benchmarks.
hydra:
  sweep:
    dir: multirun/paper
  sweeper:
    params:
      dataset: 20news,nips,wikitext103
      model: >-
        nsem_gmhtm_plus,nsem_gmhtm,etm,nb_ntm,gnb_ntm,itm_vae,hitm_vae,hdp,lda,hlda,tsntm,ntsntm,
        sawetm,hyperminer,cluhtm,traco,prodlda,ecrtm,
        variant/etm_200,variant/nb_ntm_200,variant/gnb_ntm_200,
        variant/nsem_gmhtm_no_gmm,variant/nsem_gmhtm_no_pwe,variant/nsem_gmhtm_no_nsem,
        variant/nsem_gmhtm_plus_no_gmm,variant/nsem_gmhtm_plus_no_pwe,
        variant/nsem_gmhtm_plus_no_nsem
