"""Line-by-line alignment of the witnesses of a text."""
