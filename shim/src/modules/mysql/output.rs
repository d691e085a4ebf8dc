//! Reads what the client prints under `--xml -vv`. Only XML tells NULL from the text "NULL".

use brine_data::{Dict, Value, dict};

use crate::text;

/// Stands on a line of its own before and after each statement that the client repeats.
const FENCE: &str = "--------------\n";

#[derive(Default)]
pub struct Answer {
    tables: Vec<Table>,
    affected: u64,
}

/// Two columns may have the same name.
#[derive(Default)]
struct Table {
    columns: Vec<Value>,
    rows: Vec<Vec<Value>>,
}

fn unescaped(xml: &str) -> Value {
    let plain = xml.replace("&lt;", "<").replace("&gt;", ">").replace("&quot;", "\"").replace("&amp;", "&");
    Value::from_bytes(text::encode(&plain))
}

impl Table {
    /// Every `<` of the data is escaped, so each one here starts a tag.
    fn parse(xml: &str) -> Self {
        let mut table = Self::default();
        for row in xml.split("<row>").skip(1) {
            let mut values = Vec::new();
            for field in row.split("<field name=\"").skip(1) {
                let (name, rest) = field.split_once('"').unwrap_or_default();
                if table.rows.is_empty() {
                    table.columns.push(unescaped(name));
                }
                let content = rest.strip_prefix('>').and_then(|rest| rest.split('<').next());
                values.push(content.map_or(Value::None, unescaped));
            }
            table.rows.push(values);
        }
        table
    }

    fn mappings(&self) -> Vec<Dict> {
        self.rows.iter().map(|row| self.columns.iter().zip(row).collect()).collect()
    }
}

impl Answer {
    pub fn parse(printed: &[u8]) -> Self {
        let printed = text::decode(printed);
        let mut answer = Self::default();
        let mut rest = printed.as_str();
        while !rest.is_empty() {
            let end = if rest.starts_with(FENCE) {
                "\n--------------\n\n"
            } else if rest.starts_with("<resultset") {
                "</resultset>"
            } else {
                "\n"
            };
            let (piece, after) = rest.split_once(end).unwrap_or((rest, ""));
            if piece.starts_with("<resultset") {
                answer.tables.push(Table::parse(piece));
            } else if let Some(count) = piece.strip_prefix("Query OK, ") {
                let count = count.split(' ').next().and_then(|count| count.parse().ok());
                answer.affected = answer.affected.saturating_add(count.unwrap_or(0));
            }
            rest = after;
        }
        answer
    }

    pub fn last_rows(&self) -> Vec<Dict> {
        self.tables.last().map(Table::mappings).unwrap_or_default()
    }

    /// What `mysql.query` returns. The states give each row as a mapping.
    pub fn of_query(&self, as_mappings: bool) -> Dict {
        let Some(table) = self.tables.last() else { return dict! { "rows affected" => self.affected } };
        let results = if as_mappings { Value::from(table.mappings()) } else { table.rows.clone().into() };
        dict! { "rows returned" => table.rows.len(), "columns" => table.columns.clone(), "results" => results }
    }

    /// What `mysql.file_query` returns: an item for each statement that gave rows, and no key that would be empty.
    pub fn of_file(&self) -> Dict {
        let mut all = dict! {
            "rows returned" => self.tables.iter().map(|table| table.rows.len()).sum::<usize>(),
            "columns" => self.tables.iter().map(|table| table.columns.clone()).collect::<Value>(),
            "results" => self.tables.iter().map(|table| table.rows.clone()).collect::<Value>(),
            "rows affected" => self.affected,
        };
        all.retain(|_, value| value.is_truthy());
        all
    }
}
