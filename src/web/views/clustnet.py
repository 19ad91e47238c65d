"""`/clustnet`: the network of a verse cluster and its neighbours."""

from fastapi.responses import Response

from ...index.query.clusters import count_cluster_verses
from ...index.query.networks import build_cluster_network
from ..network_page import NetworkNode, NetworkParameters, render_network
from ..poem_sets import VerseParameters
from ..registry import register_view
from ..request import ViewRequest


class ClusterNetworkParameters(VerseParameters, NetworkParameters):
    pass


@register_view("/clustnet")
def show_cluster_network(request: ViewRequest, params: ClusterNetworkParameters) -> Response:
    index, clustering = request.index, params.clustering
    start_cluster = int(index.get_wording_clusters(clustering)[params.resolve_wording(index)])
    network = build_cluster_network(
        index, start_cluster, clustering, params.maxdepth, params.maxnodes
    )
    clusters = list(network.depths)
    cluster_numbers = index.get_cluster_numbers(clustering)[clusters].tolist()
    texts = index.fetch_wording_examples(clusters)
    verse_counts = count_cluster_verses(index, clusters, clustering, params.filters)
    raw_clustering = request.get_raw_value("clustering")
    nodes = {
        cluster: NetworkNode(
            id=cluster_number,
            label=text,
            caption=f"{verse_count:,}×",
            url=request.build_filtered_url("/verse", wording=cluster, clustering=raw_clustering),
        )
        for cluster, cluster_number, text, verse_count in zip(
            clusters, cluster_numbers, texts, verse_counts, strict=True
        )
    }
    title = f"Clusters around “{nodes[start_cluster].label}”"
    return render_network(request, network, nodes, title)
