def detect(reader):
    return None


def no_list(reader):
    raise NotImplementedError
