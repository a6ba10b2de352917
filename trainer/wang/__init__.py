"""Wang, Liu and Chen: features learned by spherical k-means, and a linear SVM."""
