from concurrent.futures import ThreadPoolExecutor

from kombu import Connection

WRITERS, EACH = 3, 100


def connect(folder):
    options = dict.fromkeys(["data_folder_in", "data_folder_out", "control_folder"], str(folder))
    transport = "curatorium.core.jobs.filesystem_transport:Transport"
    return Connection(transport=transport, transport_options=options)


def test_every_message_arrives_whole_and_once_among_concurrent_readers_and_writers(tmp_path):
    padding = "文" * 8000  # more than one write's worth

    def write(writer):
        with connect(tmp_path) as connection:
            producer = connection.Producer()
            for number in range(EACH):
                producer.publish([writer * EACH + number, padding], routing_key="models")

    def read(writing):
        taken = []
        with connect(tmp_path) as connection:
            while True:
                all_written = all(one.done() for one in writing)
                if message := connection.default_channel.basic_get("models", no_ack=True):
                    taken.append(message.payload)
                elif all_written:
                    return taken

    with ThreadPoolExecutor(WRITERS + 3) as threads:
        writing = [threads.submit(write, writer) for writer in range(WRITERS)]
        taken = [message for some in threads.map(read, [writing] * 3) for message in some]
    assert [one.exception() for one in writing] == [None] * WRITERS
    assert sorted(taken) == [[number, padding] for number in range(WRITERS * EACH)]
    assert list(tmp_path.iterdir()) == []


def test_a_queue_gives_only_its_own_messages_oldest_first(tmp_path):
    (tmp_path / ".of-a-killed-writer.partial").write_text("{")
    with connect(tmp_path) as connection:
        for body, queue in (("first", "models"), ("other", "files"), ("second", "models")):
            connection.Producer().publish(body, routing_key=queue)
        channel = connection.default_channel
        assert [channel.basic_get("models", no_ack=True).payload for _ in range(2)] == ["first", "second"]
        assert channel.basic_get("models") is None
