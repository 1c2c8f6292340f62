"""NSEM-GMHTM+, the default model."""

from topicstrata.models.nsem_gmhtm_plus.model import NsemGmhtmPlus

MODEL = NsemGmhtmPlus
